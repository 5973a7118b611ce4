#include "model/formats/documents.hpp"

#include "base/json/json.hpp"

namespace minictk::formats {
namespace {

constexpr int journal_format = 1;

Json write_paths(const std::vector<RelativePath>& paths) {
    return Json::array(paths, [](const RelativePath& path) { return path.str(); });
}

std::vector<RelativePath> read_paths(const JsonView& json) {
    std::vector<RelativePath> paths;
    for (const auto& item : json.items()) paths.push_back(item.path());
    return paths;
}

}  // namespace

std::string write_journal(const Journal& journal) {
    const auto write_move = [](const Journal::Move& move) -> Json {
        return Json::object().set("from", move.from.str()).set("to", move.to.str());
    };
    auto json = Json::object()
                    .set("format", journal_format)
                    .set("park", write_paths(journal.park))
                    .set("prune", write_paths(journal.prune))
                    .set("folders", write_paths(journal.folders))
                    .set("place", Json::array(journal.place, write_move));
    if (!journal.park_states.empty()) json.set("park_states", journal.park_states);
    return json.dump();
}

Journal read_journal(std::string_view bytes, const std::string& origin) {
    const auto json = JsonView::parse(bytes, "the journal " + origin,
                                      hint::run("replace the prefix with {}", "install VERSION --force"));
    json.require_format(journal_format);
    Journal journal{.park = read_paths(json.at("park")),
                    .prune = read_paths(json.at("prune")),
                    .folders = read_paths(json.at("folders"))};
    for (const auto& item : json.at("place").items())
        journal.place.push_back({.from = item.at("from").path(), .to = item.at("to").path()});
    if (journal.place.empty()) json.at("place").fail("is empty");
    journal.park_states = json.strings_at("park_states");
    return journal;
}

}  // namespace minictk::formats
