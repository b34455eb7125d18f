"""The programs whose role is known. To teach sift a tool, add it here."""

from __future__ import annotations

from sift_cli.core.origin import BY_PRODUCT, PRODUCT

SILENT = "silent"  # unless it fails

# A program, and after a colon the subcommands that the role is limited to. `a.b` is two words.
_ROLES = {
    SILENT: """
        cd, pushd, popd, export, unset, source, ., :, true, false, test, [, [[, for, case, esac, local,
        declare, read, shift, trap, exit, return, break, continue, umask, ulimit, sleep, wait, kill, pkill,
        mkdir, rmdir, rm, cp, mv, ln, touch, chmod, chown, apply_patch, git: add mv
    """,
    PRODUCT: """
        echo, printf, ls, tree, find, fd, fdfind, eza, du, df, stat, file, wc, diff, cmp, comm, sort, uniq,
        cut, tr, column, paste, xxd, od, hexdump, strings, base64, jq, yq, xmllint, pwd, which, type, command,
        whoami, id, date, uname, env, printenv, ps, top, free, lsof, ss, netstat, ip, dig, nslookup, man,
        pydoc, curl, http, sqlite3, psql, mysql, duckdb, redis-cli, mongosh, gh, glab, aws, az, gcloud, nm,
        objdump, readelf, ldd, cloc, tokei, ast-grep, pdftotext, sha256sum, md5sum, lsblk, nvidia-smi,
        git: show diff log status blame branch tag remote reflog shortlog grep ls-files ls-tree ls-remote
             cat-file rev-parse rev-list merge-base describe config range-diff for-each-ref show-ref
             diff-tree stash worktree switch checkout restore reset,
        hg: diff log status cat, svn: diff log status cat, jj: diff log status show,
        kubectl oc: get describe top diff explain events config api-resources,
        helm: template get list status diff show history,
        terraform tofu terragrunt: plan show output state, pulumi: preview, cdk: diff synth,
        docker podman: ps images inspect history stats diff compose.ps compose.config,
        systemctl: status show cat list-units, go: doc list env version mod.graph mod.why tool.cover,
        cargo: tree metadata search expand, pip: list show freeze, uv: tree pip.list pip.show pip.freeze,
        npm pnpm yarn: ls list view info why explain outdated audit, poetry: show, conda: list,
        apt: list show search, apt-cache, dpkg: -l -L -s, brew: list info, coverage: report,
        make just: help, mise: tasks ls
    """,
    BY_PRODUCT: """
        cc, c++, gcc, g++, clang, clang++, gfortran, nvcc, rustc, javac, kotlinc, scalac, swiftc, ghc, ld,
        cython, compileall, cmake, configure, autoreconf, autogen.sh, meson, scons, msbuild, xcodebuild, ant,
        sbt, dpkg-buildpackage, rpmbuild, nix-build, pyinstaller, esbuild, rollup, tsup, tsgo, vue-tsc, sass,
        lessc, sphinx-build, sphinx, latexmk, pdflatex, xelatex, lualatex, tectonic, rdoc, doxygen, javadoc,
        typedoc,

        runtests.py, trial, nosetests, doctest, behave, robot, karma, jasmine, tape, tap, uvu, qunit, wdio,
        cucumber, cucumber-js, gotestsum, ginkgo, valgrind, act,

        pre-commit, lint-staged, mypy, pyright, basedpyright, flake8, pyflakes, pycodestyle, pydocstyle,
        black, isort, bandit, vulture, codespell, biome, jshint, xo, knip, svelte-check, shellcheck, rubocop,
        standardrb, staticcheck, revive, govulncheck, phpcs, phpstan, psalm, php-cs-fixer, detekt,
        swiftformat, clang-tidy, cppcheck, ruff: format, prettier: --check -c --write -w, lefthook: run,
        clang-format: --dry-run -n,

        journalctl, dmesg, uvicorn, gunicorn, hypercorn, daphne, http.server, puma, redis-server, mongod,
        mysqld, supervisord, flask: run, celery: worker beat, manage.py django-admin: test migrate runserver,
        rails: s server db:migrate db:setup db:prepare, docker-compose: logs up pull, kubectl oc: logs,
        docker podman: logs pull push buildx.build buildx.bake
                       compose.build compose.logs compose.up compose.pull,

        wget, rsync, cpanm, pg_restore, ansible-playbook, alembic: upgrade downgrade, dbt: run,
        setup.py: build_ext develop sdist bdist_wheel, maturin: develop, twine: upload,
        R: CMD.check CMD.build, go: vet get mod.tidy mod.download mod.vendor,
        cargo: c clippy fetch doc llvm-cov tarpaulin miri.test, pip: download wheel,
        uv: init venv pip.install pip.sync tool.install, npm pnpm yarn bun: i ci, composer: require,
        conda mamba micromamba: create, apt apt-get: dist-upgrade full-upgrade, dpkg: -i, pacman: -S -Syu,
        dotnet: restore pack format, deno: fmt task.test, mix: deps.get credo, flutter dart: pub.get,
        rebar3: eunit ct, git: clone fetch submodule.update lfs.pull, terraform tofu: init validate,
        gh: run.watch repo.clone, aws: s3.sync s3.cp logs.tail, gcloud: builds.submit
    """,
}
# These print a log under any subcommand that is one of the verbs.
_TOOLCHAINS = frozenset(
    """
    go cargo cross rustup wasm-pack goreleaser pip pipx pipenv pdm poetry uv hatch maturin setup.py ruff ty
    pyrefly sqlfluff mkdocs npm pnpm yarn bun deno vite next nuxt astro ng nest parcel storybook react-scripts
    craco vue-cli-service prisma hugo jekyll bundle gem composer conda mamba micromamba apt apt-get apk dnf
    yum zypper brew nix conan vcpkg bazel bazelisk buck2 dotnet pod fastlane flutter dart mix rebar3 lein mill
    dune opam docker podman docker-compose packer molecule dbt flyway
    """.split()
)
_VERBS = frozenset(
    """
    build compile generate test lint check analyze install uninstall add remove update upgrade sync lock
    publish migrate serve dev
    """.split()
)


def _by_program() -> dict[str, list[tuple[str, str]]]:
    roles: dict[str, list[tuple[str, str]]] = {}
    for role, listed in _ROLES.items():
        for entry in listed.split(","):
            programs, _, subcommands = entry.partition(": ")
            for program in programs.split():
                roles.setdefault(program, []).append((subcommands, role))
    return roles


_BY_PROGRAM = _by_program()


def listed_role(program: str, subcommand: str = "") -> str | None:
    for subcommands, role in _BY_PROGRAM.get(program, ()):
        if subcommand in (subcommands.split() or [""]):
            return role
    is_work = program in _TOOLCHAINS and subcommand in _VERBS if subcommand else program.endswith("lint")
    return BY_PRODUCT if is_work else None
