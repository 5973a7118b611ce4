#include "ops/cache_filler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace minictk::ops {
bool CacheFiller::reserve() {
    if (session_.cache() == nullptr || std::exchange(has_tried_to_reserve_, true)) return false;
    reservation_ = session_.cache()->reserve(artifact_.sha256, artifact_.name);
    return reservation_.has_value();
}

archive::VerifiedArchive CacheFiller::download(
    const std::function<archive::VerifiedArchive(const sys::Path&)>& download_to) {
    std::optional<archive::VerifiedArchive> archive;
    auto* cache = session_.cache();
    if (reservation_ && !cache->try_writing([&] { archive = download_to(reservation_->download); })) {
        sys::remove_tree(reservation_->download);
        reservation_.reset();
    }
    if (!archive) return download_to(scratch_download_.emplace(scratch_).path());
    has_download_in_cache_ = true;
    // An entry that is there all the same is one that this run could not read, and may serve others.
    if (session_.settings().cache_form == CacheForm::original &&
        !cache->may_have(cache::bucket::original, artifact_.sha256))
        cache->keep(reservation_->download, cache::bucket::original, artifact_.sha256);
    return std::move(*archive);
}

void CacheFiller::start_pack(std::size_t parts, int window_log) {
    if (!reservation_) return;
    auto& cache = *session_.cache();
    if (session_.settings().cache_form != CacheForm::packed ||
        (!doubts_existing_pack_ && cache.may_have(cache::bucket::packed, artifact_.sha256))) {
        if (has_download_in_cache_) sys::remove_tree(reservation_->download);  // the archive stays open
        reservation_.reset();
        return;
    }
    // Whoever reads the pack needs the whole window in memory, and a small archive would not fill it.
    const auto filled = std::max(20, static_cast<int>(std::bit_width(artifact_.size)) + 4);
    cache.try_writing([&] {
        sys::remove_tree(reservation_->pack);
        sys::make_folders(pack_folder_.emplace(reservation_->pack).path());
        pack_.emplace(reservation_->pack, parts, std::min(window_log, filled));
    });
}

void CacheFiller::read_part(std::size_t part, archive::Sink& sink,
                            const std::function<void(archive::Sink&)>& read) {
    std::optional<archive::PackPart> writer;
    auto* cache = session_.cache();
    if (!pack_ || !cache->try_writing([&] { writer.emplace(*pack_, part); })) {
        has_pack_failed_ = true;
        return read(sink);
    }
    bool is_packing = true;
    archive::RelayingSink both([&](const auto& call) {
        call(sink);
        is_packing = is_packing && cache->try_writing([&] { call(*writer); });
    });
    read(both);
    if (!is_packing || !cache->try_writing([&] { writer->close(); })) has_pack_failed_ = true;
}

void CacheFiller::finish(const FileIndex& index) {
    auto* cache = session_.cache();
    if (pack_ && !has_pack_failed_ && cache->try_writing([&] { pack_->finish(artifact_.sha256, index); }))
        cache->keep(reservation_->pack, cache::bucket::packed, artifact_.sha256);
    // The download was kept until now so that a run which is stopped need not fetch it again.
    if (reservation_) sys::remove_tree(reservation_->download);
    pack_.reset();
}

}  // namespace minictk::ops
