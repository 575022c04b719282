"""`python -m samebits` is the `samebits` command."""

from samebits import _program

if __name__ == "__main__":
    _program.main()
