package manifests

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// A repository is full of things that no install applies. These are told by their names, in lower case, and are
// never opened. Naming one as an input reads it all the same.
var (
	strayFolders = wordSet(`
		.vscode .idea .vs .zed .fleet .devcontainer __macosx
		.github .gitlab .gitea .forgejo .circleci .buildkite .woodpecker .tekton .renovate
		node_modules __pycache__ .venv .tox .terraform testdata`)

	strayFiles = glob.New(strings.Fields(`
		._* .ds_store *~ .*.sw? #*# .#* ~$*
		*.gitlab-ci.y*ml .travis.yml .drone.yml .woodpecker.y*ml azure-pipelines.y*ml bitbucket-pipelines.yml
		.pre-commit-config.y*ml .goreleaser.y*ml .golangci.y*ml .readthedocs.y*ml mkdocs.y*ml .gitpod.yml
		.devcontainer.json *renovate*.json* package-lock.json pnpm-lock.yaml taskfile.y*ml`)...)

	strayEndings = wordSet(`
		.md .markdown .mdx .rst .adoc .html .htm .svg .patch .diff .log
		.go .py .rb .js .mjs .cjs .jsx .ts .tsx .vue .java .kt .scala .groovy .rs .c .h .cc .cpp .hpp .cs .swift
		.php .pl .lua .ex .exs .r .nix .proto .rego .ipynb .map
		.zsh .fish .ps1 .bat .cmd .bats .mk
		.css .scss .sass .less
		.sql .dump .ndjson .jsonl .tfstate`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// isStray reports whether a thing in a folder is plainly no input.
func isStray(in source.Input, info fs.FileInfo) bool {
	name := strings.ToLower(in.Base())
	if info.IsDir() {
		return strayFolders[name]
	}
	if strayFiles.Match(name) || strayEndings[in.Ext()] && !in.NamedAsImageList() {
		return true
	}
	return info.Size() > largeFile && isDump(in)
}

const (
	// largeFile is the size from which a file is judged by its start, so that a dump is not held in memory.
	largeFile = 4 << 20
	// dumpSample is far more than the comments on top of any manifest.
	dumpSample = 1 << 20
)

// isDump reports whether a file starts as text that has no Kubernetes object, and no image where one is expected.
func isDump(in source.Input) bool {
	file, err := os.Open(in.Path)
	if err != nil {
		return false // reading it reports that
	}
	defer file.Close()
	var sample bytes.Buffer
	_, _ = io.CopyN(&sample, file, dumpSample)
	start, _, err := text.Decode(sample.Bytes())
	if err != nil || strings.Contains(start, "\x00") || strings.Contains(start, "apiVersion") {
		return false
	}
	mayNameImages := in.NamedAsDocument() || in.NamedAsImageList()
	return !mayNameImages || !source.MentionsFullName(start)
}
