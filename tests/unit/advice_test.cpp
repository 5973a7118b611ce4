#include "spec/machine.hpp"

#include <random>

#include "detect/programs.hpp"
#include "support/all.hpp"
#include "support/elf.hpp"
#include "toolkit/job.hpp"

namespace minictk::test {
namespace {

std::optional<detect::Elf> elf_from(const std::string& bytes) {
    return detect::read_elf(
        [&](std::uint64_t offset, std::size_t size) {
            return offset < bytes.size() ? bytes.substr(offset, size) : "";
        },
        "app");
}

}  // namespace

TEST_CASE("a GPU is named by its capability or its model") {
    const std::map<std::string, std::string> rows{{"7.0", "7.0"},
                                                  {"sm_70", "7.0"},
                                                  {"70", "7.0"},
                                                  {"compute_90a", "9.0a"},
                                                  {"Tesla V100-SXM2-16GB", "7.0"},
                                                  {"NVIDIA GeForce RTX 4090", "8.9"},
                                                  {"a10", "8.6"},
                                                  {"A100", "8.0"},
                                                  {"l4", "8.9"},
                                                  {"sm_120", "12.0"},
                                                  {"7.5 8.6", "7.5 8.6"},
                                                  {"t4, h100;10.0", "7.5 9.0 10.0"}};
    for (const auto& [text, expected] : rows) {
        Strings numbers;
        for (const auto& gpu : spec::machine_named({text}, "", {}).gpus) numbers.push_back(gpu.number());
        CHECK(join(numbers, " ") == expected);
    }
    for (const char* text : {"7", "4090", "v200", "7.0.1", "sm_"})
        CHECK_THROWS_WITH(spec::machine_named({text}, "", {}), contains("is not a GPU"));
}

TEST_CASE("a driver is named by its branch, its version or its CUDA") {
    const std::map<std::string, std::string> rows{
        {"535", "12.2"},  {"R535", "12.2"},   {"535.104.05", "12.2"}, {"535.43", "12.1"},
        {"12.2", "12.2"}, {"570.26", "12.8"}, {"590.44.01", "13.1"},  {"460", "0"}};
    for (const auto& [text, expected] : rows)
        CHECK(spec::machine_named({}, text, {}).cuda.value().label() == expected);
    CHECK(spec::machine_named({}, "551.23", Platform::named("win-64")).cuda.value().label() == "12.3");
    for (const char* text : {"12", "new", "12.2.1", "53"})
        CHECK_THROWS_WITH(spec::machine_named({}, text, {}), contains("not the version of a driver"));
}

TEST_CASE("the newest release for a machine builds for all its GPUs, within its driver") {
    const auto newest = [](const std::string& gpus, const std::string& driver) {
        toolkit::Job job({.request = {.version = "auto"},
                          .settings = {.offline = true, .gpus = {gpus}, .driver = driver}});
        return Version::parse(job.spec().cuda.text)->first(2).label();
    };
    CHECK(newest("v100", "580") == "12.9");
    CHECK(newest("h100", "580") == "13.0");
    CHECK(newest("h100,k80", "580") == "11.8");
    CHECK(newest("", "537") == "12.2");
    CHECK(newest("p100", "") == "12.9");
    CHECK_THROWS_WITH(newest("b200", "550"), contains("cannot build for b200"));
    CHECK_THROWS_WITH(newest("k80,b200", ""), contains("k80") && contains("b200"));
}

TEST_CASE("libraries tell the releases that have them all") {
    const auto range = [](const std::string& libraries) {
        std::vector<spec::Name> names;
        for (const auto& name : split(libraries, " ")) names.push_back(spec::read_file_name(name).value());
        const auto series = spec::series_with(names);
        return series.empty() ? "" : series.begin()->label() + '-' + series.rbegin()->label();
    };
    CHECK(range("libcudart.so.11.0") == "11.4-11.8");
    CHECK(range("libcufft.so.11") == "12.0-12.9");
    CHECK(range("libcusolver.so.11") == "11.4-12.9");
    CHECK(range("libcusolver.so.11 libcusparse.so.12 libcudnn.so.9") == "12.0-12.9");
    CHECK(range("libcudart.so.12 libnvToolsExt.so.1") == "12.0-12.8");
    CHECK(range("libnvrtc-builtins.so.12.4") == "12.4-12.4");
    CHECK(range("libcudart.so.12 libcublas.so.13").empty());
}

TEST_CASE("an ELF file gives its libraries, and a damaged one is refused or read, never overrun") {
    const auto bytes = elf_needing({"libcublas.so.12", "libc.so.6"}, "$ORIGIN/lib:/opt");
    CHECK(elf_from(bytes)->needed == Strings{"libcublas.so.12", "libc.so.6"});
    CHECK(elf_from(bytes)->search_path == Strings{"$ORIGIN/lib", "/opt"});
    for (std::size_t size = 4; size < bytes.size(); ++size)
        CHECK_THROWS_WITH(elf_from(bytes.substr(0, size)), contains("app is damaged"));
    std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int round = 0; round < 2000; ++round) {
        auto changed = bytes;
        changed[4 + random() % (bytes.size() - 4)] = static_cast<char>(random());
        try {
            const auto elf = elf_from(changed);
            CHECK(elf.has_value());
        } catch (const Error& error) {
            CHECK(error.kind() == ErrorKind::usage);
        }
    }
}

TEST_CASE("PyTorch's version file is read however it was saved") {
    for (const char* text : {"cuda = '12.8'\n", "debug = False\r\ncuda: Optional[str] = \"12.8\"\r\n",
                             "\xEF\xBB\xBF"
                             "cuda='12.8.1' # built"})
        CHECK(detect::read_torch_cuda(text, "").value().label() == "12.8");
    CHECK_FALSE(detect::read_torch_cuda("cuda: Optional[str] = None\n", ""));
    CHECK_THROWS_WITH(detect::read_torch_cuda("cuda: Optional[str] = '1", "version.py"),
                      contains("version.py is damaged"));
}

}  // namespace minictk::test
