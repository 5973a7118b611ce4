#include "safety/workspace.hpp"
#include "support/elf.hpp"

// tests/system/python.sh has the same with real packages.
namespace minictk::test {
namespace {

/// The project `a`, with a real venv in `.venv` that has no packages.
struct Venv : Workspace {
    Venv() {
        for (const std::string version : {"12.8.1", "13.0.2"}) {
            auto release = MockRelease::toolkit(version);
            release.build("libcublas").files.file("lib/libcublas.so." + version.substr(0, 2));
            release.build("cuda_nvcc").files.file("bin/ptxas").file("nvvm/libdevice/libdevice.10.bc");
            release.add("libcurand")
                .files.file("include/curand_kernel.h")
                .file("lib/libcurand.so.10", library({}));
            box.publish(release);
        }
        MockRelease cudnn("9.14.0", "cudnn");
        for (const auto* variant : {"cuda12", "cuda13"})
            cudnn.add("cudnn", native_key(), variant).files.file("lib/libcudnn.so.9", variant);
        box.publish(cudnn);
        fs::create_directories(box / "a");
    }

    [[nodiscard]] bool make() {
        const Launch plain{.env = {{"PATH", "/usr/bin:/bin"}}};
        if (!present("/usr/bin/python3") ||
            Process("/usr/bin/python3", {"-m", "venv", "--without-pip", text(root)}, plain)
                    .wait()
                    .exit_code != 0)
            return false;
        site = root / "lib" / names_in(root / "lib").at(0) / "site-packages";
        return true;
    }
    static std::string library(const Strings& needed, const std::string& runpath = {}) {
        return elf_needing(needed, runpath, native_platform().name == "linux-64" ? 62 : 183);
    }
    /// Compiles C code into a library that can really be loaded.
    void build_library(const Path& file, const std::string& code, const Strings& flags = {}) const {
        put_file(box / "code.c", code);
        fs::create_directories(file.parent_path());
        const Strings usual{"-shared",
                            "-fPIC",
                            "-Wl,--enable-new-dtags,-soname," + text(file.filename()),
                            text(box / "code.c"),
                            "-o",
                            text(file)};
        REQUIRE(Process("/usr/bin/cc", usual + flags, {.env = {{"PATH", "/usr/bin:/bin"}}}).wait() ==
                exits(0));
    }
    void torch(const std::string& cuda, const Path& folder = {}) const {
        const auto package = (folder.empty() ? site : folder) / "torch";
        put_file(package / "__init__.py", "");
        put_file(package / "version.py", "cuda = '" + cuda + "'\n");
        put_file(package / "lib/libtorch_python.so",
                 std::string("\0sm_5\0sm_70 sm_80 sm_90 compute_90\0", 35));
    }
    void package(const std::string& name, const Strings& needed, const std::string& runpath = {}) const {
        put_file(site / name / "__init__.py", "");
        put_file(site / name / ("lib" + join(needed, "") + ".so"), library(needed, runpath));
    }
    [[nodiscard]] Launch with_gpu(const std::string& gpu, const std::string& cuda) const {
        put_file(box / "bin/nvidia-smi", "#!/bin/sh\ncase $* in *compute_cap*) echo '" + gpu +
                                             "';; *) echo '| CUDA Version: " + cuda + " |';; esac\n");
        fs::permissions(box / "bin/nvidia-smi", fs::perms::owner_all);
        return {.env = {{"PATH", text(box / "bin") + ":/usr/bin:/bin"}}};
    }
    /// A machine with no GPU, whatever this one has.
    [[nodiscard]] Launch without_gpu() const { return with_gpu("", "13.0"); }
    [[nodiscard]] std::string value_of(const std::string& name, const Strings& flags = {"--for", ".venv"},
                                       const Launch& launch = {}) const {
        const auto value = json(run("a", Strings{"env", "--json"} + flags, launch)).find(name);
        return value ? value->string() : "none";
    }
    /// The first file of that name on the library path.
    [[nodiscard]] Path loaded(const std::string& name, const Strings& flags = {"--for", ".venv"},
                              const Launch& launch = {}) const {
        for (const auto& folder : split(value_of("LD_LIBRARY_PATH", flags, launch), ":")) {
            if (present(Path(folder) / name)) return Path(folder) / name;
        }
        return {};
    }
    [[nodiscard]] Result python(const std::string& code) const {
        return Process(root / "bin/python", {"-c", code},
                       {.env = {{"PATH", "/usr/bin:/bin"}, {"CUDA_HOME", "/other"}}})
            .wait();
    }

    Path root = box / "a/.venv";
    Path site;
};

}  // namespace

#define NEED_VENV() \
    if (!make()) SKIP_TEST("/usr/bin/python3 cannot make a venv")

TEST_CASE_METHOD(Venv, "--for takes the PyTorch that Python imports, by every name of the environment",
                 "[python]") {
    NEED_VENV();
    torch("13.0", root / "lib/python2.0/site-packages");
    torch("12.8");
    put_file(root / "bin/tool", "#!" + text(root / "bin/python") + "\n");
    put_file(root / "bin/long", "#!/bin/sh\n'''exec' \"" + text(root / "bin/python") + "\" \"$0\" \"$@\"\n");
    const auto version = [&](const std::string& path, const Launch& launch = {}) {
        return json(run("a", {"install", "--for", path, "--dry-run", "--json"}, launch)).string_at("version");
    };
    for (const auto* path : {".venv", ".", ".venv/bin/python", ".venv/bin/tool", ".venv/bin/long"})
        CHECK(version(path) == "12.8.1");
    torch("13.0", box / "module");
    CHECK(version(".venv", {.env = {{"PYTHONPATH", text(box / "module")}}}) == "13.0.2");
    put_file(box / "a/site.py", "raise SystemExit(1)");
    CHECK(version(".venv") == "12.8.1");
}

TEST_CASE_METHOD(Venv, "each package's libraries load, from the wheels or from a toolkit of their major",
                 "[python]") {
    NEED_VENV();
    torch("13.0");
    package("other", {"libcublas.so.12", "libcudnn.so.9", "libnvinfer.so.10"});
    package("several", {"libcudart.so.11.0"});
    package("several", {"libcudart.so.13"});
    const auto result = run("a", {"doctor", "--for", ".venv"});
    CHECK(result == exits(1));
    CHECK_THAT(result.out, contains("other needs libcublas.so.12, libcudnn.so.9, which are missing") &&
                               contains("does not install TensorRT") && !contains("libcudart.so.11"));
    CHECK(server.count() == 0);
    CHECK(file_text(loaded("libcudnn.so.9")) == "cuda12");
    CHECK_FALSE(present(loaded("libcublas.so.12").parent_path().parent_path() / "include"));
    CHECK(run("a", {"run", "--for", ".venv", "--", "nvcc"}).out == "13.0.2\n");
    CHECK(run("a", {"install", "--for", ".venv", "--dry-run"}) == exits(0, {"holds one major"}));

    put_file(site / "nvidia/cublas/lib/libcublas.so.12", library({}));
    package("main", {"libcudart.so.13", "libcudnn.so.9"});
    CHECK(loaded("libcublas.so.12") == site / "nvidia/cublas/lib/libcublas.so.12");
    CHECK(file_text(loaded("libcudnn.so.9")) == "cuda13");
    CHECK(run("a", {"env", "--for", ".venv"}) ==
          exits(0, {"other cannot get its own libcudnn.so.9, for CUDA 12, since main"}));
}

TEST_CASE_METHOD(Venv, "a plug-in's library is reported, and not fetched", "[python]") {
    NEED_VENV();
    torch("13.0");
    put_file(site / "cupy_backends/cutensor.cpython-312.so", library({"libcutensor.so.2"}));
    CHECK(run("a", {"env", "--for", ".venv"}) == exits(0));
    CHECK_THAT(run("a", {"doctor", "--for", ".venv"}).out,
               contains("warning  cupy_backends has a plug-in that needs libcutensor"));
}

TEST_CASE_METHOD(Venv, "an attached package that opens a library by its short name gets the right one",
                 "[python]") {
    NEED_VENV();
    if (!present("/usr/bin/cc")) SKIP_TEST("there is no /usr/bin/cc");
    build_library(site / "nvidia/cublas/lib/libcublas.so.12", "int who(void) { return 12; }");
    put_file(site / "ctranslate2-4.7.1.dist-info/RECORD", "");
    put_file(site / "ctranslate2/__init__.py",
             "import ctypes\nprint(*[ctypes.CDLL('libcublas.so' + n).who() for n in ('.12', '')])\n");
    REQUIRE(run("a", {"attach"}) == exits(0));
    const auto result = python("import ctranslate2");
    CHECK(result.out + result.err == "12 12\n");
}

TEST_CASE_METHOD(Venv, "an attached CuPy has its cuBLASLt before it imports its backends", "[python]") {
    NEED_VENV();
    if (!present("/usr/bin/cc")) SKIP_TEST("there is no /usr/bin/cc");
    const auto wheels = site / "nvidia/cu13/lib";
    build_library(wheels / "libcublasLt.so.13", "int who(void) { return 1; }");
    build_library(wheels / "libnvrtc.so.13", "int who(void) { return 1; }");
    build_library(box / "other/libcublasLt.so.13", "int who(void) { return 0; }");
    put_file(site / "cupy_cuda13x-14.2.0.dist-info/RECORD", "");
    put_file(site / "cupy/__init__.py", "import ctypes\nprint(ctypes.CDLL('libcublasLt.so.13').who())\n");
    REQUIRE(run("a", {"attach"}) == exits(0));
    const auto result = Process(root / "bin/python", {"-c", "import cupy"},
                                {.env = {{"LD_LIBRARY_PATH", text(box / "other")}}})
                            .wait();
    CHECK(result.out + result.err == "1\n");
}

TEST_CASE_METHOD(Venv, "another CUDA on the library path displaces none of an attached package's libraries",
                 "[python]") {
    NEED_VENV();
    if (!present("/usr/bin/cc")) SKIP_TEST("there is no /usr/bin/cc");
    const auto wheel = site / "nvidia/cublas/lib";
    build_library(box / "other/libcublasLt.so.12", "int inner(void) { return 0; }");
    build_library(wheel / "libcublasLt.so.12", "int inner(void) { return 1; }");
    build_library(wheel / "libcublas.so.12", "int inner(void); int outer(void) { return inner(); }",
                  {text(wheel / "libcublasLt.so.12"), "-Wl,-rpath,$ORIGIN"});
    build_library(site / "app/libapp.so", "int outer(void); int who(void) { return outer(); }",
                  {text(wheel / "libcublas.so.12"), "-Wl,-rpath,$ORIGIN/../nvidia/cublas/lib"});
    put_file(site / "app/__init__.py",
             "import ctypes\nprint(ctypes.CDLL(__path__[0] + '/libapp.so').who())\n");
    const auto who = [&] {
        return Process(root / "bin/python", {"-c", "import app"},
                       {.env = {{"LD_LIBRARY_PATH", text(box / "other")}}})
            .wait()
            .out;
    };
    CHECK(who() == "0\n");
    REQUIRE(run("a", {"attach"}) == exits(0));
    CHECK(who() == "1\n");
}

TEST_CASE_METHOD(Venv, "a library of another major can be named, or come from a second --for", "[python]") {
    NEED_VENV();
    torch("13.0");
    put_file(box / "a/app/server", library({"libc.so.6"}));
    put_file(box / "a/app/libplugin.so", library({"libcublas.so.12"}));
    CHECK(loaded("libcublas.so.12").empty());
    for (const auto& more :
         std::vector<Strings>{{"-c", "libcublas.so.12"}, {"--for", "app"}, {"--for", "app/server"}})
        CHECK_FALSE(loaded("libcublas.so.12", more + Strings{"--for", ".venv"}).empty());
    CHECK(run("a", {"env", "--for", ".venv", "--for", "."}) == exits(2, {"two Python environments"}));
}

TEST_CASE_METHOD(Venv, "what packages link is remembered until one of them changes", "[python]") {
    NEED_VENV();
    const auto installed_at = [&](int hours) {
        put_file(site / "other-1.dist-info/RECORD", "");
        fs::last_write_time(site / "other-1.dist-info",
                            fs::file_time_type::clock::now() - std::chrono::hours(hours));
    };
    torch("13.0");
    package("other", {"libc.so.6"});
    installed_at(2);
    CHECK(loaded("libcublas.so.12").empty());
    package("other", {"libcublas.so.12"});
    CHECK(loaded("libcublas.so.12").empty());
    CHECK(run("a", {"doctor", "--for", ".venv"}) == exits(1));
    installed_at(1);
    CHECK_FALSE(loaded("libcublas.so.12").empty());
}

TEST_CASE_METHOD(Venv, "CUDA_HOME has the toolkit and the wheels, and keeps its path", "[python]") {
    NEED_VENV();
    torch("12.8");
    const Path home = value_of("CUDA_HOME");
    CHECK(present(fs::canonical(home / "include/curand_kernel.h")));
    put_file(site / "nvidia/curand/include/curand_kernel.h", "wheel's");
    put_file(site / "nvidia/cudnn/lib/libcudnn.so.9", "wheel's");
    CHECK(value_of("CUDA_HOME", {"--for", ".venv", "-c", "cupti"}) == text(home));
    for (const auto* file : {"include/curand_kernel.h", "lib64/libcudnn.so", "lib/libcudnn.so.9"})
        CHECK(file_text(home / file) == "wheel's");
    CHECK(present(home / "include/cuda_cupti.h"));
    fs::remove_all(site / "nvidia/cudnn");
    CHECK(value_of("PATH").starts_with(text(home / "bin") + ':' + text(root / "bin")));
    CHECK_FALSE(present(home / "lib64/libcudnn.so"));
}

TEST_CASE_METHOD(Venv, "PyTorch's builder, XLA and Triton get their variables", "[python]") {
    NEED_VENV();
    torch("13.0");
    const Strings flags{"--for", ".venv"};
    CHECK(value_of("TORCH_CUDA_ARCH_LIST", flags, without_gpu()) == "8.0;9.0;9.0+PTX");
    CHECK(value_of("TORCH_CUDA_ARCH_LIST", flags, with_gpu("A100, 8.0", "13.0")) == "none");
    CHECK(value_of("XLA_FLAGS") == "none");
    put_file(site / "jax_cuda13_plugin-0.9.dist-info/RECORD", "");
    CHECK(value_of("XLA_FLAGS") == "--xla_gpu_cuda_data_dir=" + value_of("CUDA_HOME"));
    put_file(site / "triton-3.5.0.dist-info/RECORD", "");
    put_file(site / "triton/bin/ptxas", "#!/bin/sh\necho 'Cuda compilation tools, release 12.8, V12.8.93'\n");
    fs::permissions(site / "triton/bin/ptxas", fs::perms::owner_all);
    CHECK(value_of("TRITON_PTXAS_PATH", flags, with_gpu("RTX 5090, 12.0", "13.0")) == "none");
    CHECK(value_of("TRITON_PTXAS_PATH", flags, with_gpu("GB10, 12.1", "13.0")).ends_with("/bin/ptxas"));
}

TEST_CASE_METHOD(Venv, "a PyTorch that cannot run on the machine gets the build that can", "[python]") {
    NEED_VENV();
    torch("13.0");
    for (const auto& row :
         std::vector<Strings>{{"A100, 8.0", "12.4", "needs a newer driver", "cu128"},
                              {"GTX 1080, 6.1", "13.0", "has no kernels for GTX 1080", "cu126"}}) {
        CHECK(run("a", {"run", "--for", ".venv", "--", "true"}, with_gpu(row[0], row[1])) ==
              exits(0, {row[2], row[3]}));
        const auto result = run("a", {"doctor", "--for", ".venv"}, with_gpu(row[0], row[1]));
        CHECK(result == exits(1));
        CHECK_THAT(result.out, contains(row[2]) && contains(row[3]));
    }
    CHECK(run("a", {"doctor", "--for", ".venv"}, with_gpu("RTX 5090, 12.0", "13.0")) == exits(0));
}

TEST_CASE_METHOD(
    Venv, "a toolkit leaves the active environment's wheels first, except for a program that links CUDA",
    "[python]") {
    NEED_VENV();
    write("a", {"cublas"});
    put_file(site / "nvidia/cu13/lib/libcublas.so.13", "");
    const Launch active{.env = {{"VIRTUAL_ENV", text(root)}}};
    CHECK(loaded("libcublas.so.13", {}) == box / "a/cuda_toolkit/lib64/libcublas.so.13");
    CHECK(loaded("libcublas.so.13", {}, active) == site / "nvidia/cu13/lib/libcublas.so.13");
    CHECK(run("a", {"run", "--", "true"}, active) == exits(0, {"from the wheels"}));
    put_file(box / "a/app", library({"libcublas.so.13"}));
    fs::permissions(box / "a/app", fs::perms::owner_all);
    CHECK_THAT(run("a", {"run", "--", "./app"}, active).err, !contains("from the wheels"));
}

TEST_CASE_METHOD(Venv, "the hint to attach again repeats the flags", "[python]") {
    NEED_VENV();
    torch("13.0");
    REQUIRE(run("a", {"attach", ".venv", "--gpu", "a100", "-c", "cupti"}) == exits(0));
    torch("12.8");
    CHECK(python("import torch") == exits(0, {text(root) + " --components=cupti --gpu=a100`"}));
}

TEST_CASE_METHOD(Venv, "a project follows its environment, and locks every major", "[python]") {
    NEED_VENV();
    torch("12.8");
    REQUIRE(run("a", {"init", "--for", ".venv"}) == exits(0));
    CHECK(file_text(project_file("a")) == "python = \".venv\"\nshared = true\n");
    CHECK_THAT(run("a", {"doctor", "--for", ".venv"}).err, !contains("minictk.lock"));
    CHECK(run("a", {"run", "--", "nvcc"}).out == "12.8.1\n");
    CHECK(run("a", {"run", "--for", ".venv", "--locked", "--", "true"}) == exits(0));
    torch("13.0");
    CHECK(run("a", {"run", "--locked", "--", "true"}) == exits(3, {"cuda is 13.0, but was 12.8"}));
    CHECK(run("a", {"run", "--", "nvcc"}).out == "13.0.2\n");
    CHECK(run("a", {"add", "cupti"}) == exits(0));
    CHECK_THAT(file_text(project_file("a")), !contains("mini"));

    const auto key = run("a", {"cache-key"}).out;
    package("other", {"libcublas.so.12"});
    CHECK(run("a", {"lock", "--check"}) == exits(3, {"minictk-cuda12.lock does not lock libcublas"}));
    CHECK(run("a", {"cache-key"}).out != key);
    REQUIRE(run("a", {"mirror", "--locked", "-o", "mirror"}) == exits(0));
    fs::remove_all(box.cache());
    const Launch mirrored{.env = {{"MINICTK_BASE_URL", text(box / "a/mirror")}}};
    server.reset();
    CHECK_FALSE(loaded("libcublas.so.12", {"--locked"}, mirrored).empty());
    CHECK(server.count() == 0);
    CHECK_THAT(run("a", {"doctor"}).out, contains("other has libcublas.so.12"));
    REQUIRE(action("a") == exits(0));
    CHECK_THAT(file_text(box / "env"), contains(text(loaded("libcublas.so.12", {}).parent_path())));

    put_file(box / "a/uv.lock", "[[package]]\nname = 'torch'\nversion = '2.9.1+cu128'\n");
    CHECK(run("a", {"env"}) == exits(0, {"uv.lock has PyTorch for CUDA 12.8"}));
    fs::remove(box / "a/uv.lock");

    // A fresh clone has no environment yet.
    fs::remove_all(root);
    CHECK(run("a", {"run", "--locked", "--", "nvcc"}).out == "13.0.2\n");
    put_file(box / "a/requirements.txt", "torch==2.9.1+cu130\n");
    CHECK(run("a", {"run", "--locked", "--", "nvcc"}).out == "13.0.2\n");
    put_file(box / "a/requirements.txt", "torch==2.9.1+cu128\n");
    CHECK(run("a", {"run", "--locked", "--", "true"}) == exits(3));
}

TEST_CASE_METHOD(Venv, "Python's lock files give the release, or say that they allow several", "[python]") {
    const auto table = [](const std::string& name, const std::string& version,
                          const std::string& header = "package") {
        return fmt::format("[[{}]]\r\nname = \"{}\"\r\nversion = \"{}\"\r\n", header, name, version);
    };
    for (const auto& row : std::vector<Strings>{
             {"uv.lock", table("torch", "2.9.1") + table("torch", "2.9.1+cu130"), "CUDA 13.0.2"},
             {"poetry.lock", table("torch", "2.99.0") + table("nvidia-cuda-runtime-cu12", "12.8.90"),
              "CUDA 12.8.1"},
             {"pylock.toml", table("torch", "2.11.0", "packages") + "[[packages.wheels]]\nname = 'a.whl'\n",
              "CUDA 13.0.2"},
             {"requirements.txt",
              "\xEF\xBB\xBF"
              "Torch[opt] == 2.8.0 \\\r\n  --hash=sha256:00 # cu130\r\n",
              "CUDA 12.8.1"},
             {"requirements.txt", "--extra-index-url https://example.org/whl/cu130\ntorch==2.9.0\n",
              "CUDA 13.0.2"},
             {"requirements.txt", "torch==2.9.0\n-i https://example.org/whl/cpu\n", "has no CUDA"},
             {"base.txt", "torch @ file:///w/torch-2.9.0%2Bcu130-cp312.whl\n", "CUDA 13.0.2"},
             {"requirements.txt", "-r base.txt\n-r requirements.txt\n", "CUDA 13.0.2"},
             {"requirements.txt", "cupy-cuda12x\n", "CUDA 12.8.1"},
             {"requirements.txt", "torch>=2\n", "does not say which CUDA"},
             {"uv.lock", table("torch", "2.9.1+cpu"), "has no CUDA"},
             {"uv.lock", table("torch", "2.9.1+cu128") + table("torch", "2.9.1+cu130"),
              "allows PyTorch for CUDA 12.8 and for 13.0"}}) {
        put_file(box / "a" / row[0], row[1]);
        const auto result = run("a", {"install", "--for", row[0], "--dry-run"});
        CHECK_THAT(result.out + result.err, contains(row[2]));
    }
    CHECK(run("a", {"install", "12.8.1", "--for", "uv.lock", "--dry-run"}) == exits(0));
}

TEST_CASE_METHOD(Venv, "attach serves plain python, survives prune, never breaks it, and is undone by detach",
                 "[python]") {
    NEED_VENV();
    torch("13.0");
    package("other", {"libcublas.so.12"});
    const auto before = snapshot(root).files();
    REQUIRE(run("a", {"attach"}) == exits(0));
    REQUIRE(run("a", {"run", "--for", ".venv", "-c", "cupti", "--", "true"}) == exits(0));
    REQUIRE(box.run({"cache", "prune", "--older-than", "0"}) == exits(0));
    const auto served = python("import os, torch; os.system('nvcc; $CUDA_HOME/bin/nvcc')");
    CHECK(served.out + served.err == "13.0.2\n13.0.2\n");
    // The mock library cannot really be loaded, which shows that it is tried, and only at the import.
    CHECK(python("import other") == exits(0, {"minictk: ", "libcublas.so.12"}));
    CHECK_THAT(run("a", {"doctor", "--for", ".venv"}).out, contains("other has libcublas.so.12"));

    CHECK(run("a", {"run", "--cuda", "12.8.1", "-c", "nvcc", "--", ".venv/bin/python", "-c",
                    "import os; os.system('nvcc')"})
              .out == "12.8.1\n");
    const auto nested = python(
        "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import os; "
        "print(os.environ[\"NVCC_APPEND_FLAGS\"])'])");
    CHECK(split(nested.out, " \n").size() == 1);
    put_file(site / "nvidia/cublas/lib/libcublas.so.12", "");
    CHECK(python("import other") == exits(0, {"nvidia/cublas/lib/libcublas.so.12"}));
    CHECK_THAT(run("a", {"doctor", "--for", ".venv"}).out, contains("changed since it was attached"));
    fs::remove_all(site / "nvidia");

    torch("12.8");
    CHECK(python("import torch") ==
          exits(0, {"no longer built for CUDA 13.0; run `minictk attach " + text(root) + "`"}));
    fs::remove_all(box.cache());
    CHECK(python("pass").err.empty());
    const auto orphan = python("import os, torch, other; print(os.environ['CUDA_HOME'])");
    CHECK(orphan.out == "/other\n");
    CHECK(lines_with(orphan.err, "minictk") == 1);
    CHECK_THAT(orphan.err, contains("has gone"));
    CHECK(run("a", {"doctor", "--for", ".venv"}) == exits(1));

    REQUIRE(run("a", {"detach"}) == exits(0));
    for (const auto* package : {"torch", "other"}) fs::remove_all(site / package / "__pycache__");
    CHECK(snapshot(root).files() == before);
    CHECK_THAT(run("a", {"detach", ".venv"}).out, contains("is not attached"));
    CHECK(run("a", {"attach", "/bin/sh"}) == exits(2));
}

}  // namespace minictk::test
