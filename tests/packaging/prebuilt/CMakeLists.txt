# Stands in for the project when a wheel is made of a build that exists: nothing is compiled, and
# that build's own install rules run.
cmake_minimum_required(VERSION 3.25)
project(prebuilt NONE)

add_custom_target(samebits)
add_custom_target(samebits_core)
install(SCRIPT $ENV{BUILD}/cmake_install.cmake COMPONENT python)
