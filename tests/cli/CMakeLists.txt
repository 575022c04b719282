samebits_test(cli_test LABEL cli
  SOURCES
    audit_test.cpp
    check_test.cpp
    generate_test.cpp
    limits_test.cpp
    program.cpp
    recordings_test.cpp
    run_test.cpp
  LIBRARIES samebits::conformance samebits::reference samebits::reports fmt::fmt
            nlohmann_json::nlohmann_json OpenSSL::Crypto)
target_compile_definitions(cli_test PRIVATE SAMEBITS_PROGRAM_DIR="$<TARGET_FILE_DIR:samebits>")
add_dependencies(cli_test samebits)
