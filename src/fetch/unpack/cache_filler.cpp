#include "fetch/unpack/cache_filler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace minictk::unpack {
namespace {

sys::Path with_hash(sys::Path path, const Digest& sha256) {
    return path.concat('-' + sha256.hex().substr(0, 16));
}

}  // namespace

bool CacheFiller::reserve() {
    if (session_.cache() == nullptr || std::exchange(has_tried_to_reserve_, true)) return false;
    reservation_ = session_.cache()->reserve(artifact_.sha256, artifact_.name);
    return reservation_.has_value();
}

const sys::Path& CacheFiller::scratch_for(const Digest& sha256) {
    return scratch_downloads_.try_emplace(sha256, with_hash(scratch_, sha256)).first->second.path();
}

archive::VerifiedArchive CacheFiller::download(const Download& download_to) {
    std::optional<archive::VerifiedArchive> archive;
    auto* cache = session_.cache();
    if (reservation_ && !cache->try_writing([&] { archive = download_to(reservation_->download); })) {
        sys::remove_tree(reservation_->download);
        reservation_.reset();
    }
    if (!archive) return download_to(scratch_for(artifact_.sha256));
    has_download_in_cache_ = true;
    // If the cache already has an entry, this run failed to read it. That entry is not replaced, since other
    // runs may be able to use it.
    if (session_.settings().cache_form == CacheForm::original &&
        !cache->may_have(cache::bucket::original, artifact_.sha256))
        cache->keep(reservation_->download, cache::bucket::original, artifact_.sha256);
    return std::move(*archive);
}

sys::File CacheFiller::download_pack_file(std::string_view name, const Digest& sha256,
                                          const Download& download_to) {
    if (!reservation_) return download_to(scratch_for(sha256)).take();
    auto& cache = *session_.cache();
    const auto partial = cache.about_to_add(with_hash(reservation_->download, sha256));
    std::optional<archive::VerifiedArchive> file;
    cache.try_writing([&] {
        const auto entry = cache.use(cache::bucket::packed, artifact_.sha256);
        if (entry) file = archive::Verifier::check(*entry / name, sha256, session_.reporter());
        if (file) return;
        file = download_to(partial);
        if (name == formats::pack_index_name) return begin_entry_with(file->file());
        if (entry) sys::move(partial, *entry / name);
    });
    sys::remove_tree(partial);  // the file stays open
    return std::move(file ? *file : file.emplace(download_to(scratch_for(sha256)))).take();
}

/// Starts a cache entry that holds only the index. The index is copied rather than moved, since it is open,
/// and Windows cannot move a folder that holds an open file.
void CacheFiller::begin_entry_with(const sys::File& index) {
    allow_replacing_pack();  // the new entry has no chunks yet
    sys::remove_tree(reservation_->pack);
    const sys::Temporary folder(reservation_->pack);
    sys::make_folders(folder.path());
    sys::File copy(folder.path() / formats::pack_index_name, sys::File::Access::create);
    index.read_range(0, index.size(), [&](std::string_view bytes) { copy.write(bytes); });
    copy.close();
    session_.cache()->keep(folder.path(), cache::bucket::packed, artifact_.sha256);
}

void CacheFiller::start_pack(const EntryFilter& filter, int window_log) {
    if (!reservation_) return;
    auto& cache = *session_.cache();
    const auto form = session_.settings().cache_form;
    if (form == CacheForm::original ||
        (!may_replace_pack_ && cache.may_have(cache::bucket::packed, artifact_.sha256))) {
        if (has_download_in_cache_) sys::remove_tree(reservation_->download);  // the archive stays open
        reservation_.reset();
        return;
    }
    // A small archive gets a smaller window. It would not fill the long window, and a reader of the pack
    // needs the whole window in memory.
    const auto useful_window_log = std::max(20, static_cast<int>(std::bit_width(artifact_.size)) + 4);
    cache.try_writing([&] {
        sys::remove_tree(reservation_->pack);
        sys::make_folders(pack_folder_.emplace(reservation_->pack).path());
        pack_.emplace(reservation_->pack,
                      archive::QuickPack::Options{.window_log = std::min(window_log, useful_window_log),
                                                  .filter = filter,
                                                  .keeps_the_rest = form != CacheForm::trimmed});
    });
}

void CacheFiller::read_chunk(archive::Sink& sink, const std::function<void(archive::Sink&)>& read) {
    if (!pack_) return read(sink);
    auto* cache = session_.cache();
    archive::QuickPack::Writer writer(*pack_);
    bool is_packing = true;
    archive::RelayingSink both([&](const auto& call) {
        call(sink);
        is_packing = is_packing && cache->try_writing([&] { call(writer); });
    });
    read(both);
    if (!is_packing || !cache->try_writing([&] { writer.close(); })) has_pack_failed_ = true;
}

void CacheFiller::finish(const FileIndex& index) {
    auto* cache = session_.cache();
    if (pack_ && !has_pack_failed_ && cache->try_writing([&] { pack_->finish(artifact_.sha256, index); }))
        cache->keep(reservation_->pack, cache::bucket::packed, artifact_.sha256);
    // The download was kept until now so that a run which is stopped need not fetch it again.
    if (reservation_) sys::remove_tree(reservation_->download);
    pack_.reset();
}

}  // namespace minictk::unpack
