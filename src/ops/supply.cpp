#include "ops/supply.hpp"

#include <fmt/core.h>

#include "acquire/download.hpp"
#include "hash/contents.hpp"

namespace minictk::ops {
namespace {

/// Feeds two sinks. Trouble with the second, the cache's, ends only that one.
class Tee final : public archive::Sink {
public:
    Tee(Sink& main, Sink* pack, cache::Cache* cache, const Reporter& reporter)
        : main_(main), pack_(pack), cache_(cache), reporter_(reporter) {}
    [[nodiscard]] bool is_packing() const { return pack_ != nullptr; }

    void begin(const Entry& file) override {
        both([&](Sink& sink) { sink.begin(file); });
    }
    void write(std::string_view bytes) override {
        both([&](Sink& sink) { sink.write(bytes); });
    }
    void end(const Entry& file) override {
        both([&](Sink& sink) { sink.end(file); });
    }

private:
    template <class Call>
    void both(Call call) {
        reporter_.check();
        call(main_);
        if (pack_ != nullptr && !cache_->try_writing([&] { call(*pack_); })) pack_ = nullptr;
    }

    Sink& main_;
    Sink* pack_;
    cache::Cache* cache_;
    const Reporter& reporter_;
};

}  // namespace

Supply::Supply(Session& session, const Artifact& artifact, Options options)
    : session_(session), artifact_(artifact), options_(std::move(options)) {
    auto* cache = session.cache();
    if (cache == nullptr) {
        open(download());
        return;
    }
    const bool packs = session.settings().cache_form == CacheForm::packed;
    // A hit needs no lock, so a read-only cache serves it without a word. After waiting for the lock, another
    // run may have made the entry.
    if (open_cached()) return;
    claim_ = cache->claim(artifact.sha256, artifact.name);
    if (claim_ && open_cached()) {
        claim_.reset();
        return;
    }
    auto original = cache->original(artifact.sha256, artifact.size);
    open(original ? std::move(*original) : download());
    if (!claim_ || !packs) {
        claim_.reset();
        return;
    }
    cache->try_writing([&] {
        sys::remove_tree(claim_->pack);
        sys::make_folders(pack_folder_.emplace(claim_->pack).path());
        pack_.emplace(claim_->pack, parts(), options_.budget.window_log);
    });
}

bool Supply::open_cached() {
    auto& cache = *session_.cache();
    if (session_.settings().cache_form == CacheForm::original) {
        if (auto original = cache.original(artifact_.sha256, artifact_.size)) open(std::move(*original));
    } else if (options_.may_use_packed) {
        unpacker_ = cache.packed(artifact_.sha256, artifact_.contents);
        is_packed_ = unpacker_ != nullptr;
    }
    return unpacker_ != nullptr;
}

archive::VerifiedArchive Supply::download() {
    status_ = Component::Status::downloaded;
    std::optional<archive::VerifiedArchive> archive;
    const auto fetch_to = [&](const sys::Path& path) {
        archive = acquire::download(session_.fetcher(), artifact_, path, options_.budget.jobs > 1);
    };
    if (claim_ && !session_.cache()->try_writing([&] { fetch_to(claim_->download); })) {
        sys::remove_tree(claim_->download);
        claim_.reset();
    }
    if (!claim_) {
        fetch_to(download_.emplace(options_.scratch).path());
    } else if (session_.settings().cache_form == CacheForm::original) {
        session_.cache()->keep_original(*claim_, artifact_.sha256);
    }
    return std::move(archive.value());
}

void Supply::open(archive::VerifiedArchive archive) {
    try {
        unpacker_ = archive::open(std::move(archive), options_.budget.jobs);
    } catch (const Error& error) {
        refuse(error);
    }
}

void Supply::read(std::size_t part, archive::Sink& sink) {
    const auto& reporter = session_.reporter();
    const archive::Progress progress = [&](double share) {
        reporter.check();
        const auto done = progress_ +=
            static_cast<std::uint64_t>(share * static_cast<double>(artifact_.size));
        if (share > 0)
            reporter.emit(
                {Event::Kind::unpacking, {}, artifact_.name, std::min(done, artifact_.size), artifact_.size});
    };
    std::optional<archive::PackPart> pack;
    auto* cache = session_.cache();
    if (pack_) cache->try_writing([&] { pack.emplace(*pack_, part); });
    Tee tee(sink, pack ? &*pack : nullptr, cache, reporter);
    try {
        unpacker_->read(part, tee, progress);
    } catch (const Error& error) {
        refuse(error);
    }
    if (!tee.is_packing() || !cache->try_writing([&] { pack->close(); })) has_pack_failed_ = true;
}

FileIndex Supply::finish() {
    FileIndex index;
    try {
        index = unpacker_->index();
    } catch (const Error& error) {
        refuse(error);
    }
    if (const auto actual = hash::contents(index); artifact_.contents.value_or(actual) != actual) {
        throw Error(
            ErrorKind::check,
            fmt::format("the files of {} do not match their recorded content hash: expected {}, got {}",
                        artifact_.name, artifact_.contents->hex(), actual.hex()),
            "the archive itself is the right one, so the lock file or the receipt is wrong: write it again");
    }
    auto* cache = session_.cache();
    if (pack_ && !has_pack_failed_ && cache->try_writing([&] { pack_->finish(artifact_.sha256, index); })) {
        cache->keep_packed(*claim_, artifact_.sha256);
    }
    // Until now a whole download was worth keeping: a run that is stopped need not fetch it again.
    if (claim_) sys::remove_tree(claim_->download);
    pack_.reset();
    return index;
}

void Supply::refuse(const Error& error) const {
    if (error.kind() != ErrorKind::check || is_packed_) throw error;
    throw Error(
        ErrorKind::check,
        fmt::format("refusing the archive of {} ({}): {}", artifact_.name, artifact_.path.name(),
                    error.what()),
        "its hash is the expected one, so the publisher's archive is at fault; nothing was installed");
}

}  // namespace minictk::ops
