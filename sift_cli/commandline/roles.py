"""What each known program prints: what was asked for, a log of its work, or nothing."""

from __future__ import annotations

import os

from sift_cli.core.origin import BY_PRODUCT, PRODUCT, UNKNOWN
from sift_cli.core.patterns import lazy

SILENT = "silent"  # unless it fails
READERS = frozenset("cat head tail sed nl bat batcat less more awk gawk tac zcat".split())
SEARCHERS = frozenset("grep egrep fgrep zgrep rg ag ack ugrep".split())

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
        cargo: tree metadata search expand, pip pip3: list show freeze, uv: tree pip.list pip.show pip.freeze,
        npm pnpm yarn: ls list view info why explain outdated audit, poetry: show, conda: list,
        apt: list show search, apt-cache, dpkg: -l -L -s, brew: list info, coverage: report,
        make just: help, mise: tasks ls
    """,
    BY_PRODUCT: """
        cc, c++, gcc, g++, clang, clang++, gfortran, rustc, javac, kotlinc, swiftc, ghc, ld, cmake, configure,
        meson, msbuild, xcodebuild, ant, sbt, esbuild, rollup, sphinx-build, sphinx, latexmk, pdflatex,
        runtests.py, trial, karma, behave, gotestsum, pre-commit, mypy, pyright, pylint, flake8, black, isort,
        eslint, stylelint, biome, oxlint, shellcheck, hadolint, yamllint, rubocop, golangci-lint, staticcheck,
        jasmine, tape, robot, cucumber-js, jshint, phpcs, psalm, markdownlint, pycodestyle, pydocstyle,
        codespell, swiftlint, ktlint, tflint, actionlint, sass, lessc, pyinstaller, pg_restore, rdoc, doxygen,
        javadoc, typedoc, tsup, valgrind, sqlfluff: lint, vite next nuxt astro ng parcel hugo jekyll: build,
        bandit, clang-tidy, cppcheck, phpstan, ansible-playbook, journalctl, dmesg, wget, rsync,
        ruff: check format, deno: check lint, mkdocs: build, setup.py: build build_ext install develop test,
        go: vet get install generate mod.tidy mod.download, cargo: clippy install fetch update doc,
        pip pip3: install uninstall download wheel, uv: sync lock add pip.install, poetry: install lock add,
        npm pnpm yarn bun: install i ci add update, bundle gem composer: install update,
        conda mamba micromamba: install create, apt apt-get dnf yum brew: install update upgrade, apk: add,
        dotnet: restore publish, mix: deps.get, git: clone fetch, terraform tofu: init,
        docker podman: logs pull push buildx.build compose.build compose.logs compose.up compose.pull,
        docker-compose: build logs up pull, kubectl oc: logs, gh: run.watch repo.clone,
        aws: s3.sync s3.cp logs.tail, gcloud: builds.submit
    """,
}
# Options before the subcommand that take a value.
_BEFORE_SUBCOMMAND = frozenset(
    "-C -c -n -f -F -R --git-dir --work-tree --namespace --context --kubeconfig --file --filter --dir "
    "--prefix --cwd --workspace --repo --profile".split()
)
_MORE_TASK_RUNNERS = ("mise", "turbo", "nx")
_WORK_TASK = lazy(
    r"(?:.*[-_:])?(?:tests?|build|compile|check|lint|fmt|format|typecheck|tsc|install|ci|e2e)(?:[-_:].*)?"
)
_ASKS = frozenset(
    "--help --version --collect-only --co --fixtures --list --list-tests --listTests --dry-run --showConfig "
    "--show-settings --print-config --diff".split()
)
# With one of these, the program prints a log in place of its usual product.
_LOG_OPTIONS = {"gh": ("--log",), "curl": ("-O", "--remote-name")}
_NO_PATCH = (
    "--stat", "--shortstat", "--numstat", "--name-", "--check", "--quiet", "--summary", "--raw", "--no-patch",
    "--word-diff", "--color-words", "-s",
)  # fmt: skip


def _by_command() -> dict[str, str]:
    roles = {}
    for role, listed in _ROLES.items():
        for entry in listed.split(","):
            programs, _, subcommands = entry.partition(": ")
            for program in programs.split():
                for subcommand in subcommands.split() or [""]:
                    roles[f"{program} {subcommand}"] = role
    return roles


_BY_COMMAND = _by_command()


def role_of_command(argv: list[str]) -> str:
    """PRODUCT, BY_PRODUCT, UNKNOWN or SILENT, for a command without its wrappers."""
    if not argv:
        return SILENT
    program, words = os.path.basename(argv[0]), subcommand(argv)
    if not _ASKS.isdisjoint(argv):
        return PRODUCT
    if _BY_COMMAND.get(f"{program} ") == SILENT and os.path.dirname(argv[0]) not in ("", "/bin", "/usr/bin"):
        return BY_PRODUCT if program == "test" else UNKNOWN  # a project's own script
    if edits_in_place(argv) or (program == "set" and argv[1:]):
        return SILENT
    if program in READERS or program in SEARCHERS:
        return PRODUCT
    if any(word.startswith(_LOG_OPTIONS.get(program, ())) for word in argv):
        return BY_PRODUCT
    for name in (".".join(words[:2]), "".join(words[:1]), "".join(argv[1:2]), ""):
        if role := _BY_COMMAND.get(f"{program} {name}"):
            return UNKNOWN if role == SILENT and has_option(argv, "v", "--verbose") else role
    return BY_PRODUCT if _does_work(program, words, argv) else UNKNOWN


def _does_work(program: str, words: list[str], argv: list[str]) -> bool:
    from sift_cli.commandline.checks import TASK_RUNNERS, check_of

    runs_tasks = program in TASK_RUNNERS or program in _MORE_TASK_RUNNERS
    if runs_tasks and any(_WORK_TASK.fullmatch(word[:80]) for word in words[:2]):
        return not has_option(argv, "n") or not program.endswith("make")
    if TASK_RUNNERS.get(program) == "js" and (tool := [word for word in words if word != "exec"]):
        return role_of_command(tool) == BY_PRODUCT or bool(check_of(argv, "/"))
    # A script that is named like a test is often a probe, which prints what its author wants to see.
    is_probe = program.endswith(".py") and program != "manage.py"
    return not is_probe and check_of(argv, "/") is not None


def type_printed(argv: list[str]) -> str | None:
    """The content type of a product, where the command leaves no doubt."""
    program, words = os.path.basename(argv[0]), subcommand(argv)
    name = f"{program} {''.join(words[:1])}"
    if not _ASKS.isdisjoint(argv):
        return None
    if name in ("git diff", "hg diff", "svn diff"):
        return None if any(word.startswith(_NO_PATCH) for word in argv) else "diff"
    if program in SEARCHERS or name == "git grep":
        if "--files" in argv or has_option(argv, "l", "--files-with"):
            return "listing"
        return "search" if has_option(argv, "n", "--line-number") and "--json" not in argv else None
    if program == "find":
        return None if any(word.startswith(("-exec", "-printf", "-ls")) for word in argv) else "listing"
    return "listing" if program in ("ls", "tree") or name == "git ls-files" else None


def subcommand(argv: list[str]) -> list[str]:
    """The first operands: `log` and `main` in `git -C api log --oneline main`."""
    pairs = zip(argv[:20], argv[1:], strict=False)
    return [word for before, word in pairs if word[:1] not in "-+" and before not in _BEFORE_SUBCOMMAND][:3]


def has_option(argv: list[str], letter: str, name: str = "\0") -> bool:
    """Whether the short option is there, alone or among others, or a long one that starts with `name`."""
    return any(
        word.startswith(name) or (word[:1] == "-" and word[1:2].isalpha() and letter in word)
        for word in argv[1:]
    )


def edits_in_place(argv: list[str]) -> bool:
    if os.path.basename(argv[0]) not in ("sed", "perl"):
        return False
    return any(
        word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("0Enprsuwz")[:1] == "i")
        for word in argv[1:]
    )
