// A library that is not a plug-in.

int some_other_function(void) { return 0; }
