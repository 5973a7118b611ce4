#pragma once

#include "base/reporter.hpp"
#include "base/sys/path.hpp"
#include "minictk/options.hpp"
#include "model/catalog/source_rules.hpp"
#include "spec/names.hpp"

// Finds the NVIDIA files and components that a source tree uses.
namespace minictk::detect {

// In tree.cpp.

struct SourceFile {
    std::string path;  ///< from the top of the tree, with forward slashes
    const SourceRules::Language* language = nullptr;
    bool is_extra = false;  ///< it belongs to a sample, a test or a benchmark
};

/// Returns the source files and build files below `root`, except build folders and what git ignores. A
/// folder's own files come before the files of its subfolders.
std::vector<SourceFile> source_files(const sys::Path& root, const Variables& environment,
                                     const Reporter& reporter);

/// Whether the path is a folder of sources, and not a Python environment, a build folder or a folder of
/// programs.
bool is_source_tree(const sys::Path& path, const Variables& environment);

// In mentions.cpp.

/// Returns the text with its comments replaced by spaces.
std::string without_comments(std::string text, const SourceRules::Language& language);
/// Returns the headers that a source file includes, or the libraries and packages that a build file may name.
/// Most are not NVIDIA's.
std::vector<spec::Mention> mentions_in(std::string_view text, const SourceRules::Language& language);

// In uses.cpp.

struct Use {
    std::string name;   ///< of a file or a component, such as `cublas_v2.h`, `-lcufft` or `CUDA::nvml`
    std::string place;  ///< such as "src/main.cu:12"
    bool is_extra = false;
};

/// Returns the first use of each name in the tree's main code, and the first use in its samples, tests and
/// benchmarks. A file that cannot be read is skipped with a note.
std::vector<Use> uses_in(const sys::Path& root, const Variables& environment, const Reporter& reporter);

}  // namespace minictk::detect
