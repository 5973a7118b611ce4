#include "project/file.hpp"
#include "support/all.hpp"

namespace minictk::test {

TEST_CASE("a list of a project's file is edited in its own style") {
    // Each row has the file, that with "new" added, and that with "b" taken out.
    const std::vector<Strings> rows{
        {"with = ['a', 'b'] # c", "with = ['a', 'b', \"new\"] # c", "with = ['a'] # c"},
        {"with = ['b', 'J\xC3\xB6rg', 'b', 'a']", "with = ['b', 'J\xC3\xB6rg', 'b', 'a', \"new\"]",
         "with = ['J\xC3\xB6rg', 'a']"},
        {"with = 'b'\n", "with = ['b', \"new\"]\n", "with = []\n"},
        {"with = [ ]", "with = [\"new\" ]", "with = [ ]"},
        {"with = [\n  'a', # x, ]\n  'b',\n]", "with = [\n  'a', # x, ]\n  'b',\n  \"new\",\n]",
         "with = [\n  'a', # x, ]\n]"},
        {"with = [\n\t'b',\n\t'a' # y\n]", "with = [\n\t'b',\n\t'a', # y\n\t\"new\"\n]",
         "with = [\n\t'a' # y\n]"},
        {"with = [\n 'a',\n 'b']", "with = [\n 'a',\n 'b', \"new\"]", "with = [\n 'a']"},
        {"[env]\nA = 'b'", "with = [\"new\"]\n[env]\nA = 'b'", "with = []\n[env]\nA = 'b'"}};
    const std::string newline = GENERATE("\n", "\r\n");
    const auto file = [&](const std::string& lines) {
        return replace_all("cuda = '13.0' # mine\n" + lines, "\n", newline);
    };
    for (const auto& row : rows) {
        CHECK(project::with_item(file(row[0]), "with", "new") == file(row[1]));
        CHECK(project::without_item(file(row[0]), "with", "b") == file(row[2]));
    }
}

}  // namespace minictk::test
