#include "cli/invocation/command.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): `run` reports every error itself
    using namespace minictk;
    // The environment is copied first, because `start_process` changes the time zone, and the programs that
    // minictk runs must not see that change.
    const auto environment = sys::environment();
    cli::Console console(environment, sys::start_process());
    return cli::run(sys::arguments(argc, argv), environment, console);
}
