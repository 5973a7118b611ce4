#pragma once

#include <string_view>

/// The files in pins/, which the build compiles in.
namespace minictk::embedded {

extern const std::string_view manifests;
extern const std::string_view components;
extern const std::string_view products;
extern const std::string_view names;
extern const std::string_view sources;
extern const std::string_view layout;
extern const std::string_view compatibility;
extern const std::string_view files;
extern const std::string_view versions;
extern const std::string_view python;
/// src/toolkit/python/attachment.py
extern const std::string_view attachment;

}  // namespace minictk::embedded
