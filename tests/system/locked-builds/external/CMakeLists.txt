cmake_minimum_required(VERSION 3.25)
project(outer NONE)
include(ExternalProject)
string(REGEX MATCH "kernel$|host$" program "${CMAKE_BINARY_DIR}")
ExternalProject_Add(inner SOURCE_DIR "${CMAKE_SOURCE_DIR}/.." BINARY_DIR inner-${program}
                    INSTALL_COMMAND cp ${program} ..)
