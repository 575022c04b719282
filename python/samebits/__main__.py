"""`python -m samebits` is the `samebits` command."""

from samebits._program import main

if __name__ == "__main__":
    main()
