"""What everyday tools print on every run, by how its lines start."""

from __future__ import annotations

from sift_cli.formats.log.layouts import APPENDICES

# These say nothing, whatever words follow.
IDLE = (
    "platform ", "rootdir: ", "configfile: ", "testpaths: ", "plugins: ", "cachedir: ", "● Console",
    "[INFO] --", "note: Some details are omitted", "note: run with `RUST_BACKTRACE",
    "-- Docs: https://docs.pytest", "Snapshots:   0 total", "Ran all test suites", "Start at  ", "npm notice",
    "npm verbose stack     at ",
    "npm error path ", "npm error location ", "npm error workspace ", "npm error command failed",
    "[INFO] Finished at", "[INFO] Changes detected", "[INFO] skip non existing", "Cloning test database",
    "[----------] ", "testing: warning: no tests to run", "Destroying test database",
    "Installing collected packages: ", "note: This error originates from a subprocess",
    "gyp ERR! System ", "gyp ERR! command ", "gyp ERR! cwd ", "gyp ERR! node", "timeout method: ",
    "timeout func_only: ", "Memcheck, a memory error", "For lists of detected and suppressed",
    "MethodSource [className = ", "More info and automated migrator: ",
    "warning: no previously-included files ",
    "no previously-included directories found", "warning: build_py: byte-compiling is disabled",
    "warning: install_lib: byte-compiling is disabled", "Running `rustc --crate-name ", *APPENDICES,
)  # fmt: skip

# These say nothing unless they have an alarming word.
QUIET = (
    # pytest's plugins, and Django
    "asyncio: mode=", "hypothesis profile ", "benchmark: ", "django: version: ", "scheduling tests via ",
    "bringing up nodes", "Creating test database for ",
    # pip, setuptools and virtualenv
    "Installing build dependencies", "Installing backend dependencies", "Getting requirements to build ",
    "Preparing metadata (", "Preparing editable metadata (", "Checking if build backend ",
    "Building wheels for collected packages: ", "Stored in directory: ", "reading manifest ",
    "adding license file ", "created virtual environment ", "creator CPython", "seeder FromAppData(",
    "added seed packages: ", "activators Bash", "installing to build/bdist.", "removing build/bdist.",
    "Creating tar archive", "* Getting build dependencies for ",
    # Sphinx
    "loading translations ", "making output directory", "building [mo]: ", "looking for now-outdated files",
    "pickling environment", "checking consistency", "preparing documents", "copying assets",
    "copying static files", "copying extra files", "Writing evaluated template result to ",
    "generating indices", "writing additional pages", "dumping search index ", "dumping object inventory",
    # CMake, CTest, Meson and Autotools
    "-- Detecting C", "-- Check for working C", "-- Configuring done", "-- Generating done",
    "Internal ctest changing into directory: ", "UpdateCTestConfiguration ", "Parse Config file:",
    "Constructing a list of tests", "Done constructing a list of tests", "Updating test list for fixtures",
    "Added 0 tests to meet fixture", "Checking test dependency graph",
    "Source dir: ", "Build dir: ", "Build type: native build",
    "Host machine cpu", "C linker for the host machine: ", "C++ linker for the host machine: ",
    "Build targets in project: ", "Found ninja-", "INFO: autodetecting backend", "INFO: calculating backend",
    "configure: creating ./config.status", "config.status: executing ", "libtoolize: copying file ",
    "libtoolize: putting ", "/usr/bin/mkdir -p ",
    # Maven
    "[INFO] Copying ", "[INFO]  T E S T S", "[INFO] Using 'UTF-8' encoding",
    # webpack, node-gyp and Valgrind
    "orphan modules ", "runtime modules ", "cacheable modules ", "modules by path ", "javascript modules ",
    "gyp verb ", "gyp sill ", "gyp info spawn ", "gyp info using ", "gyp info find ", "gyp info it worked",
    "Copyright (C) 2002-20", "Using Valgrind-",
)  # fmt: skip
