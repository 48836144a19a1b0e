cmake_minimum_required(VERSION 3.20)
project(osmlash VERSION 1.2.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(OSMLASH_TESTS "Build the tests" OFF)
option(OSMLASH_WERROR "Treat warnings as errors" OFF)
# The libraries' headers take most of the compile time, so each target reads them once.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(OSMLASH_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${OSMLASH_WERROR}>:-Werror>)
if(OSMLASH_SANITIZE)
  add_compile_options(-fsanitize=${OSMLASH_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OSMLASH_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/component.cmake)
find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_LESS 9)
  # EL 9's format.h cannot follow code that used core.h, as it does in a unity build.
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/format.h")
endif()
find_package(Threads REQUIRED)

foreach(folder base fabric routing sl2vl qos verify diagnosis engine analysis maintenance controller operations loopback plugin cli lab)
  add_subdirectory(${folder})
endforeach()

if(OSMLASH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/install.cmake)
