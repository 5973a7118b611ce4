#pragma once

// Everything that a test of the command line needs. support/sandbox.hpp has an example.
#include "support/catch.hpp"
#include "support/output.hpp"
#include "support/places.hpp"
#include "support/sandbox.hpp"
#include "support/server.hpp"
