package script

// This file reports what a script installs from outside the site. Its images are in no file that the scan has.

import (
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hosts"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/mirror/record"
)

func (r *reader) readRemoteInstall(command shell.Command) {
	for i, arg := range command.Args {
		var sources []shell.Word
		switch args := command.Args[i+1:]; path.Base(arg.String()) {
		case "helm":
			sources = r.readHelm(args)
		case "kubectl", "oc":
			sources = appliedBy(args)
		}
		if at := slices.IndexFunc(sources, r.isOutside); at >= 0 {
			r.out.Gapf(record.GapSourceMissing, r.file.Origin(command.Line, "", ""),
				"this installs from %s, whose images are not listed", redact.Address(sources[at].String())).
				WithFix("make that chart or manifest an input, and have the script install the site's copy")
		}
	}
}

// readHelm returns the words that may say where an installed chart comes from.
func (r *reader) readHelm(args []shell.Word) []shell.Word {
	words := plainWords(args)
	if slices.Contains(words, "repo") && slices.Contains(words, "add") {
		if address := slices.IndexFunc(args, r.isOutside); address > 0 {
			r.helmRepositories = append(r.helmRepositories, words[address-1])
		}
	}
	if slices.Contains(words, "install") || slices.Contains(words, "upgrade") {
		return slices.Concat(flagValues(args, "--repo"), withoutSettings(args))
	}
	return nil
}

// withoutSettings drops the values of flags such as --set, which may be any address.
func withoutSettings(args []shell.Word) []shell.Word {
	var others []shell.Word
	for i, arg := range args {
		isServer := i > 0 && args[i-1].String() == "--kube-apiserver"
		if !isServer && !strings.Contains(arg.String(), "=") {
			others = append(others, arg)
		}
	}
	return others
}

func appliedBy(args []shell.Word) []shell.Word {
	if words := plainWords(args); !slices.Contains(words, "apply") && !slices.Contains(words, "create") {
		return nil
	}
	return flagValues(args, "-f", "--filename", "-k", "--kustomize")
}

// isOutside reports whether a word is an address on the internet, or a chart of a repository there.
func (r *reader) isOutside(word shell.Word) bool {
	first, _, hasPath := strings.Cut(word.String(), "/")
	if hasPath && slices.Contains(r.helmRepositories, first) {
		return true
	}
	return strings.HasSuffix(first, ":") && hosts.IsPublic(hosts.Of(word.String()), r.siteDomains...)
}

func plainWords(args []shell.Word) []string {
	var words []string
	for _, arg := range args {
		words = append(words, arg.String())
	}
	return words
}
