#pragma once

#include "detect/sources/sources.hpp"
#include "toolkit/job.hpp"

// From what a source tree uses, or a build's log misses, to an edit of the project.
namespace minictk::toolkit {

/// A component or another product that is used.
struct Wanted {
    enum class Status {
        added,
        present,     ///< the project already has it
        extra,       ///< only samples, tests or benchmarks use it
        unavailable  ///< a product of which no release can be had for this CUDA
    };

    std::string name;
    std::string with;  ///< for a product: the item for `--with`
    detect::Use use;
    Status status = Status::added;
    std::optional<std::uint64_t> size = {};  ///< of its download; 0 if the release lacks it
};

/// Takes the source trees out of the `--for` paths, and returns what they use. With `keeps_rest`, a tree
/// stays if it also holds a Python environment, or programs that tell a version which the request lacks.
std::vector<detect::Use> take_source_trees(Inputs& inputs, bool keeps_rest);

/// Each component and product behind the uses, once. `spec` is the project's, `versions` are all that it
/// lists, and `named` are its components. The job's sources are asked for sizes; if they do not answer, that
/// costs a note.
std::vector<Wanted> wanted_for(const std::vector<detect::Use>& uses, Job& job, const spec::Spec& spec,
                               const std::vector<std::string>& versions,
                               const std::vector<std::string>& named, const Reporter& reporter);

/// The edit that adds those with this status.
project::Edit edit_for(const std::vector<Wanted>& wanted, Wanted::Status status = Wanted::Status::added);

}  // namespace minictk::toolkit
