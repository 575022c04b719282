// A user of the C API, which fails unless it is compiled as C++17.

#include <samebits/samebits.h>

int main() { return __cplusplus == 201703L && samebits_version()[0] == '1' ? 0 : 1; }
