#include <algorithm>

#include "base/json/json.hpp"
#include "base/sha256.hpp"
#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"
#include "model/formats/documents.hpp"
#include "model/formats/pins.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"

using namespace minictk;
using namespace minictk::formats;
using namespace minictk::test;

namespace {

const std::string some_hash = sha256_hex("a manifest");

JsonView parse(const std::string& text) {
    return JsonView::parse(text, "test", "");
}

std::string utf16(const std::string& ascii) {
    std::string bytes = "\xFF\xFE";
    for (const char c : ascii) bytes += {c, '\0'};
    return bytes;
}

}  // namespace

TEST_CASE("JSON errors name the cause and the place") {
    CHECK_THROWS_WITH(parse(R"({"a": 1, "a": 2})"), contains("'a' twice"));
    CHECK_THROWS_WITH(parse(std::string(33, '[') + std::string(33, ']')), contains("nesting limit of 32"));
    CHECK_THROWS_WITH(parse(std::string("{}\0{", 4)), contains("NUL"));
    CHECK_THROWS_WITH(parse("{\n<<<<<<< HEAD\n}"), contains("conflict marker on line 2"));
    const auto json = parse(R"({"a": [{"size": -1}, {"size": 1.5}, {"size": "12"}]})").at("a").items();
    CHECK_THROWS_WITH(json[0].at("size").count(), contains("a[0].size must be a whole number"));
    CHECK_THROWS_WITH(json[1].at("size").count(), contains("a[1].size"));
    CHECK(json[2].at("size").count() == 12);
    CHECK(parse(utf16(R"({"a": "b"})")).string_at("a") == "b");
}

TEST_CASE("JSON output holds nothing that a terminal or a CI runner would obey") {
    const std::string hostile = "\x1b[2J##[error]\xC2\x9B";
    const auto text = Json(hostile).dump();
    CHECK(is_plain_text(trim(text)));
    CHECK_THAT(text, !contains("##["));
    CHECK(parse(text).string() == hostile);
}

TEST_CASE("pins files are read as editors and spreadsheets save them") {
    const auto row = "cuda\t13.0.2\t" + some_hash;
    const auto table = "product\tversion\tsha256\n" + row + "\n";
    for (const auto& text :
         {row, table, "\xEF\xBB\xBF" + replace_all(table, "\n", "\r\n"), replace_all(table, "\n", "\r"),
          utf16(table), replace_all(table, "\t", ","), replace_all(table, "\t", " ; "),
          replace_all(table, "\t", "   "), "# a comment\n\n\t\t\n" + table,
          "\"CUDA\",\"v13.0.2\",\"" + some_hash + "\",\"a, b\"",
          "SHA256,Version,Product\n" + some_hash + ",13.0.2,cuda\n"}) {
        CAPTURE(text);
        const auto pins = read_pins(text, "test");
        REQUIRE(pins.size() == 1);
        CHECK(pins[0].release ==
              Release{"cuda", Version::parse("13.0.2").value(), Digest::parse(some_hash).value()});
        CHECK(read_pins(append_pin(text, "test", pins[0]), "test").at(1).release == pins[0].release);
    }
    CHECK_THROWS_WITH(read_pins(table + "cuda\t13.0.1\tabc\n", "test"), contains("line 3"));
    CHECK_THROWS_WITH(read_pins("cuda\t13.0\t" + some_hash, "test"), contains("a full version"));
    CHECK_THROWS_WITH(read_pins("cuad\t13.0.2\t" + some_hash, "test"), contains("the product 'cuad'"));
    CHECK_THROWS_WITH(read_pins("# minictk pins, format 2\n" + table, "test"), contains("format version 2"));
}

TEST_CASE("the catalog names only components and products that it knows") {
    const auto& known = catalog();
    const auto check = [&](const Strings& names) {
        for (const auto& name : names) {
            CAPTURE(name);
            CHECK(std::count(known.toolkit.begin(), known.toolkit.end(), name) == 1);
        }
    };
    for (const auto& [group, members] : known.groups) check(members);
    for (const auto& [name, needs] : known.needs) {
        check({name});
        check(needs);
    }
    for (const auto& lists : {known.uses, known.at_run_time, known.for_a_target}) {
        for (const auto& [name, others] : lists) {
            check({name});
            check(others);
        }
    }
    for (const auto& [name, part] : known.parts) check({name, part.whole});
    for (const auto& [name, patterns] : known.files) check({name});
    for (const auto& alias : known.aliases) {
        const auto& name = alias.second;
        const auto is_its = [&](const auto& product) { return is_among(name, product.second.defaults); };
        if (name != "all" && !known.groups.contains(name) && std::ranges::none_of(known.products, is_its))
            check({name});
    }
    for (const auto& [name, product] : known.products) check(product.needs);
}

TEST_CASE("every built-in pin states its evidence") {
    const Strings kinds{"confirmed", "copy", "fetched", "published"};
    REQUIRE(builtin_pins().size() > 200);
    for (const auto& pin : builtin_pins()) CHECK(std::count(kinds.begin(), kinds.end(), pin.evidence) == 1);
}
