#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#if MINICTK_CATCH_MAJOR != 2
#include <catch2/catch_session.hpp>
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

#include <iostream>

#include "base/sys/process.hpp"

namespace {
bool skipped = false;
}

void minictk::test::report_skip(const std::string& reason) {
    skipped = true;
    std::cout << "SKIPPED: " << Catch::getResultCapture().getCurrentTestName() << " -- " << reason << '\n';
}

// CTest runs one case at a time, and names the exit code by which it recognises a skip.
int main(int argc, char** argv) {
    if (Catch::Session().run(argc, argv) != 0) return 1;
    const auto environment = minictk::sys::environment();
    const auto code = environment.find("MINICTK_SKIP_EXIT_CODE");
    return skipped && code != environment.end() ? std::stoi(code->second) : 0;
}
