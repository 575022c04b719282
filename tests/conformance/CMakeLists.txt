add_subdirectory(arrays)
add_subdirectory(check)
add_subdirectory(audit)
add_subdirectory(suite)

samebits_test(matchers_test SOURCES matchers_test.cpp LIBRARIES samebits::conformance)
