#include "support/all.hpp"
#include "support/elf.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct Fitting : Served {
    Fitting() {
        for (const std::string version : {"12.8.1", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.build("libcublas").files.file("lib/libcublas.so." + version.substr(0, 2));
            box.publish(release);
        }
    }

    Result run(const Strings& arguments, std::map<std::string, std::string> variables = {}) const {
        variables.insert({{"PATH", text(box / "bin")}, {"MINICTK_BASE_URL", server.url()}});
        return box.run(arguments, {.env = variables});
    }
    void machine(const std::string& cuda, const std::string& gpus) const {
        put_file(
            box / "bin/nvidia-smi",
            fmt::format(
                "#!/bin/sh\ncase $* in *compute_cap*) echo '{}';; *) echo '| NVIDIA-SMI 580.95.05  Driver "
                "Version: 580.95.05  CUDA Version: {} |';; esac\n",
                gpus, cuda));
        std::filesystem::permissions(box / "bin/nvidia-smi", std::filesystem::perms::owner_all);
    }
    /// Makes a venv of these files, each of which may be followed by `:` and its content.
    void venv(const Strings& files) const {
        REQUIRE(sys::remove_tree(box.work() / "venv"));
        put_file(box.work() / "venv/bin/python", "");
        for (const auto& file : files)
            put_file(packages / file.substr(0, file.find(':')), file.substr(file.find(':') + 1));
    }
    std::string version_for(const std::string& path) const {
        const auto result = run({"install", "--for", path, "--dry-run", "--json"});
        return result.exit_code == 0 ? json(result).at("version").string() : result.err;
    }

    Path packages = box.work() / "venv/lib/python3.12/site-packages";
    std::string torch_13 = "torch/version.py:cuda = '13.0'";
    std::uint64_t elf_processor = native_platform().name == "linux-64" ? 62 : 183;
};

}  // namespace

TEST_CASE_METHOD(Fitting, "auto fits the driver, every GPU and the source, and says why nothing newer",
                 "[fit]") {
    const Strings install{"install", "auto", "-c", "cudart"};
    machine("13.0", "NVIDIA H100, 9.0\nTesla V100, 7.0");
    CHECK(run(install) == exits(0, {"using CUDA 12.8.1", "from 13.0 on, CUDA cannot build for Tesla V100",
                                    "does not have 12.9"}));
    CHECK(run(install + Strings{"--gpu", "h100"}) == exits(0, {"using CUDA 13.0.2"}));
    CHECK(run(install, {{"MINICTK_DRIVER", "570"}}) ==
          exits(0, {"using CUDA 12.8.1", "needs a newer driver"}));
    machine("12.4", "B200, 10.0");
    CHECK(run(install) == exits(2, {"to 12.6.3, CUDA cannot build for B200", "from 12.8.0 to 13.1",
                                    "CUDA needs a newer driver"}));
    machine("N/A", "[N/A]");
    CHECK(run(install) == exits(0, {"using CUDA 13.0.2"}));
    CHECK_THAT(run({"doctor"}).out, contains("libcuda.so.1 is missing"));
    REQUIRE(run({"init", "auto"}) == exits(0));
    CHECK(file_text(box.work() / "minictk.toml") == "cuda = \"13.0.2\"\nshared = true\n");
}

TEST_CASE_METHOD(Fitting, "a named version is checked against a described machine, which no lock file holds",
                 "[fit]") {
    const Strings lock{"lock", "13.0.2", "-c", "cudart"};
    REQUIRE(run(lock) == exits(0));
    const auto plain = file_text(box.work() / "minictk.lock");
    CHECK(run(lock + Strings{"--gpu", "7.0"}) ==
          exits(0, {"warning: CUDA 13.0.2 cannot build for compute capability 7.0"}));
    CHECK(file_text(box.work() / "minictk.lock") == plain);
    CHECK(run({"install", "--driver", "535"}) == exits(0, {"warning: CUDA 13.0.2 needs a newer driver"}));
    CHECK(run({"env", "--gpu", "v100"}) == exits(2, {"CUDA 13.0.2 cannot build for v100", "use CUDA 12.9"}));
    CHECK(run({"install", "--gpu", "v10"}) == exits(2, {"'v10' is not a GPU"}));
    CHECK(run({"install", "--gpu", ""}) == exits(2, {"--gpu is empty"}));
}

TEST_CASE_METHOD(Fitting, "versions tells what fits in JSON, and stays a plain list in a pipe", "[fit]") {
    const auto plain = run({"versions"}).out;
    CHECK_FALSE(json(run({"versions", "--json"})).at("versions").items().back().find("fits"));
    machine("13.0", "7.0");
    CHECK(run({"versions"}).out == plain);
    for (const auto& row : json(run({"versions", "--json"})).at("versions").items()) {
        CHECK(row.at("fits").boolean() == (row.at("version").version().number(0) < 13));
        CHECK(row.at("reason").string().empty() == row.at("fits").boolean());
    }
}

TEST_CASE_METHOD(Fitting, "doctor names a GPU that the toolkit or its cuDNN does not fit", "[fit]") {
    MockRelease cudnn("9.14.0", "cudnn");
    cudnn.add("cudnn", native_key(), "cuda12");
    box.publish(cudnn);
    machine("13.0", "Tesla V100, 7.0");
    REQUIRE(run({"install", "13.0.2", "-c", "cudart"}) == exits(0));
    CHECK_THAT(run({"doctor"}).out,
               contains("problem  CUDA 13.0.2 cannot build for Tesla V100") && contains("use CUDA 12.9"));
    REQUIRE(run({"install", "12.8.1", "-c", "cudart", "--with", "cudnn=9.14.0"}) == exits(0));
    CHECK_THAT(run({"doctor"}).out,
               contains("9.14.0 cannot run on Tesla V100") && !contains("cannot build for"));
}

TEST_CASE_METHOD(Fitting, "--for reads a Python environment's release as exactly as its files tell",
                 "[fit]") {
    const std::vector<std::pair<Strings, std::string>> rows{
        {{torch_13}, "13.0.2"},
        {{torch_13, "cuda_toolkit-13.0.1.dist-info/RECORD"}, "redistrib_13.0.1.json"},
        {{torch_13, "cupy_cuda13x-14.2.0.dist-info/RECORD",
          "nvidia_cuda_runtime_cu12-12.9.79.dist-info/RECORD"},
         "13.0.2"},
        {{"cupy_cuda12x-13.3.0.dist-info/RECORD"}, "12.8.1"},
        {{"cupy_cuda12x-13.3.0.dist-info/RECORD", "nvidia_cuda_runtime_cu12-12.4.127.dist-info/RECORD"},
         "redistrib_12.4.1.json"},
        {{"../../../conda-meta/cuda-version-12.8-h5d125a7_3.json"}, "12.8.1"},
        {{"numpy-2.0.0.dist-info/RECORD", "torch/version.py:cuda = None"}, "has no CUDA"},
        {{"nvidia_cublas_cu12-12.8.4.1.dist-info/RECORD"}, "12.8.1"},
        {{"ctranslate2-4.7.1.dist-info/RECORD"}, "12.8.1"},
        {{"torch/version.py:cuda = None", "cuda_toolkit-13.0.2.dist-info/RECORD"}, "13.0.2"},
        {{"torch/version.py:"}, "version.py is damaged"},
        {{torch_13, "jax_cuda12_plugin-0.4.38.dist-info/RECORD"}, "13.0.2"}};
    for (const auto& [files, expected] : rows) {
        venv(files);
        CHECK_THAT(version_for("venv"), contains(expected));
        CHECK_THAT(version_for("venv/bin/python"), contains(expected));
    }
    venv({torch_13});
    CHECK(run({"install", "12.8.1", "--for", "venv"}) ==
          exits(2, {"PyTorch in venv is built for CUDA 13, and this is 12.8.1"}));
    venv({"torch/version.py:cuda = '12.6'"});
    const std::string warning =
        "PyTorch in venv is built for CUDA 12.6, a different minor version from 12.8.1";
    CHECK(run({"install", "12.8.1", "--for", "venv", "--dry-run"}) == exits(0, {warning}));
    CHECK(run({"install", "--for", "nowhere"}) == exits(2, {"nowhere does not exist"}));
    CHECK(run({"install", "--for", "venv", "--lock", "x"}) == exits(2, {"leave out --for"}));
}

TEST_CASE_METHOD(Fitting, "run --for borrows from the wheels and leaves them first; install stands alone",
                 "[fit]") {
    venv({torch_13, "nvidia/cu13/include/cusparse.h:theirs", "nvidia/cu13/include/cublas_v2.h",
          "nvidia/cu13/include/cusolverDn.h", "nvidia/cu13/include/cuda_cudart.h",
          "nvidia/cu13/lib/libcublas.so.13:wheel's", "nvidia/cublas/include/cublas_api.h"});
    const auto before = snapshot(box.work());
    const std::string script =
        "/bin/cat $CUDA_HOME/include/cusparse.h $CUDA_HOME/lib64/libcublas.so; echo; echo $LD_LIBRARY_PATH; "
        "cd $CPATH; echo cub* cus*";
    const auto shown = run({"run", "--for", "venv", "--", "/bin/sh", "-c", script});
    REQUIRE(shown == exits(0));
    const auto lines = split(shown.out, "\n");
    CHECK(lines.at(0) == "theirswheel's");
    CHECK(lines.at(1).starts_with(text(packages / "nvidia/cu13/lib") + ':'));
    CHECK(lines.at(2) == "cublas_v2.h cusolverDn.h cusparse.h");
    CHECK(fetched() == Strings{"cuda_cccl", "cuda_crt", "cuda_cudart", "cuda_nvcc", "cuda_nvrtc", "libnvvm"});
    CHECK(snapshot(box.work()) == before);

    put_file(box.work() / "venv/pyvenv.cfg", "");
    const auto pip_in = [&](const Path& folder) {
        put_file(folder / "pip", "#!/bin/sh\nprintf %s $0\n");
        std::filesystem::permissions(folder / "pip", std::filesystem::perms::owner_all);
        return run({"run", "--for", "venv", "--", "pip"});
    };
    CHECK(pip_in(box / "bin") == exits(1, {"venv has no pip"}));
    CHECK(pip_in(box.work() / "venv/bin").out == text(box.work() / "venv/bin/pip"));

    REQUIRE(run({"install", "--for", "venv", "-p", "own"}) == exits(0));
    CHECK(is_among("libcusparse", box.installed(box.work() / "own")));
    REQUIRE(run({"install", "12.8.1", "-c", "cudart"}) == exits(0));
    CHECK_THAT(run({"doctor", "--for", "venv"}).out,
               contains("problem  PyTorch in venv is built for CUDA 13"));
    CHECK(run({"env", "--for", "venv", "-p", "cuda_toolkit"}) ==
          exits(2, {"built for CUDA 13", "leave out --prefix"}));
    REQUIRE(run({"init", "--for", "venv"}) == exits(0));
    CHECK_THAT(file_text(box.work() / "minictk.toml"), contains("python = \"venv\"") && !contains("cuda ="));
}

TEST_CASE_METHOD(Fitting, "--for takes a program's major, libraries and products from what it links",
                 "[fit]") {
    const auto program = [&](const std::string& path, const Strings& libraries) {
        put_file(box.work() / path, elf_needing(libraries, "$ORIGIN/lib", elf_processor));
    };
    program("app", {"libmine.so", "libcuda.so.1", "libc.so.6"});
    CHECK(run({"install", "--for", "app"}) == exits(2, {"links no CUDA library", "needs only the driver"}));
    program("lib/libmine.so", {"libcublas.so.12"});
    CHECK(run({"run", "--for", "app", "--", "/bin/sh", "-c", "test -f $CUDA_HOME/lib64/libcublas.so.12"}) ==
          exits(0));
    CHECK(fetched() == Strings{"cuda_nvrtc", "libcublas"});
    CHECK(run({"install", "13.0.2", "--for", "app"}) == exits(2, {"app is built for CUDA 12"}));

    MockRelease cudnn("9.14.0", "cudnn");
    cudnn.add("cudnn", native_key(), "cuda12").files.file("lib/libcudnn.so.9");
    box.publish(cudnn);
    program("app", {"libmine.so", "libcudnn.so.9"});
    REQUIRE(run({"install", "--for", "app", "--files", "runtime"}) == exits(0));
    CHECK(present(box.prefix() / "lib64/libcudnn.so.9"));
    CHECK_THAT(run({"doctor", "--for", "app"}).out, contains("the toolkit fits app"));

    program("app", {"libmine.so", "libcudart.so.13"});
    CHECK(run({"install", "--for", "app"}) ==
          exits(2, {"libcudart.so.13", "libcublas.so.12", "no single release"}));
    put_file(box.work() / "app", elf_needing({"libcudart.so.13"}).substr(0, 200));
    CHECK(run({"install", "--for", "app"}) == exits(2, {"app is damaged"}));
    put_file(box.work() / "app", "#!/bin/sh\n");
    CHECK(run({"install", "--for", "app"}) == exits(2, {"neither a Python environment nor an ELF"}));
}

TEST_CASE_METHOD(Fitting, "the library path has libnvvm and cuda_compat, unless it is to be left alone",
                 "[fit]") {
    MockRelease release("13.0.1");
    release.add("libnvvm").files.file("nvvm/lib64/libnvvm.so.4");
    release.add("cuda_compat").files.file("compat/libcuda.so.1");
    box.publish(release);
    REQUIRE(run({"install", "13.0.1", "-c", "nvvm,cuda_compat"}) == exits(0));
    const Strings print_path{"--", "/bin/sh", "-c", "printf %s $LD_LIBRARY_PATH"};
    CHECK(run(Strings{"run"} + print_path).out ==
          fmt::format("{0}/lib64:{0}/nvvm/lib64:{0}/compat", text(box.prefix())));
    CHECK(run(Strings{"run", "--no-library-path"} + print_path, {{"LD_LIBRARY_PATH", "/mine"}}).out ==
          "/mine");
}

}  // namespace minictk::test
