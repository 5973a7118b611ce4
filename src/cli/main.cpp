#include "cli/invocation/command.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): `run` reports every error itself
    using namespace minictk;
    // Taken first: `start_process` changes the time zone, which the programs that minictk runs must not see.
    const auto environment = sys::environment();
    cli::Console console(environment, sys::start_process());
    return cli::run(sys::arguments(argc, argv), environment, console);
}
