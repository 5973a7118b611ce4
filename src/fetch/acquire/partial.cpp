#include "fetch/acquire/partial.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::acquire {
namespace {

constexpr std::size_t counter_digits = 16;

}  // namespace

PartialFile::PartialFile(const sys::Path& path, const Digest& sha256, std::uint64_t size)
    : path_(path),
      file_(path, sys::File::Access::update),
      sha256_(sha256),
      size_(size),
      verifier_(sha256, size) {
    const auto count = std::clamp<std::uint64_t>(size / (16 * limits::mib), 1, 4);
    for (std::uint64_t i = 0; i < count; ++i)
        segments_.push_back({.range = {.begin = size * i / count, .end = size * (i + 1) / count}});
    load();
    file_.expect_size(size);
}

PartialFile::~PartialFile() {
    if (!is_finished_ && received() == 0) sys::try_remove_file(path_);
}

void PartialFile::load() {
    const auto length = file_.size();
    std::string counter(counter_digits, '\0');
    for (std::size_t i = 0; i < segments_.size(); ++i) {
        auto& [range, done] = segments_[i];
        if (length == size_) {  // an earlier run finished the download and was stopped
            done = range.end - range.begin;
        } else if (file_.read_at(size_ + i * counter_digits, counter) == counter_digits) {
            done = std::min(parse_number(counter).value_or(0), range.end - range.begin);
        }
    }
}

void PartialFile::save(std::size_t segment) {
    file_.write_at(size_ + segment * counter_digits,
                   fmt::format("{:0{}}", segments_[segment].done, counter_digits));
}

std::vector<net::Range> PartialFile::missing() const {
    const std::lock_guard guard(mutex_);
    std::vector<net::Range> ranges;
    for (const auto& [range, done] : segments_) {
        if (range.begin + done < range.end) ranges.push_back({.begin = range.begin + done, .end = range.end});
    }
    return ranges;
}

std::uint64_t PartialFile::received() const {
    const std::lock_guard guard(mutex_);
    std::uint64_t total = 0;
    for (const auto& segment : segments_) total += segment.done;
    return total;
}

void PartialFile::write(std::uint64_t offset, std::string_view bytes) {
    file_.write_at(offset, bytes);
    const auto end = offset + bytes.size();
    const std::lock_guard guard(mutex_);
    verifier_.see(offset, bytes);
    for (std::size_t i = 0; i < segments_.size(); ++i) {
        auto& [range, done] = segments_[i];
        if (offset >= range.end || end <= range.begin + done) continue;
        done = std::min(end, range.end) - range.begin;
        save(i);
    }
}

void PartialFile::clear() {
    file_.resize(0);
    file_.expect_size(size_);
    verifier_ = archive::Verifier(sha256_, size_);
    for (auto& segment : segments_) segment.done = 0;
}

std::optional<archive::VerifiedArchive> PartialFile::finish(const Reporter& reporter, Digest& actual) {
    file_.resize(size_);
    auto archive = verifier_.finish(file_, reporter);
    actual = verifier_.actual();
    is_finished_ = archive.has_value();
    if (!is_finished_) clear();
    return archive;
}

}  // namespace minictk::acquire
