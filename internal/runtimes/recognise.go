package runtimes

import (
	"regexp"
	"strings"
)

// lineStart also passes over a comment sign, since packages ship files in which only comments are left.
const lineStart = `(?m)^[ \t#]*`

var (
	crioPattern = regexp.MustCompile(lineStart + anyOf(
		`\[[ \t]*["']?crio["']?[ \t]*[.\]]`, // [crio.image]
		`crio(?:\.[a-z_]+)+[ \t]*=`,         // crio.image.pause_image =
		`crio[ \t]*=[ \t]*\{`,               // crio = {
		`pause_image[ \t]*=[ \t]*["']`,      // pause_image = "
	))

	containerdPattern = regexp.MustCompile(lineStart + anyOf(
		// A plugin's table, by its long name, by its name in version 1, or inline.
		`\[?[ \t]*(?:plugins[ \t]*\.[ \t]*)?["']io\.containerd\.[a-z0-9.-]+["'][ \t]*[.\]=]`,
		`\[?[ \t]*plugins\.["']?cri["']?[ \t]*[.\]=]`,
		`plugins[ \t]*=[ \t]*\{.*io\.containerd\.`,
		// Settings that only containerd has.
		`sandbox_image[ \t]*=[ \t]*["']`,
		`disabled_plugins[ \t]*=[ \t]*\[[^\]]*["'](?:cri|io\.containerd\.)`,
		// Common settings, with a path of containerd's.
		`(?:root|state|address|imports)[ \t]*=[ \t]*\[?\s*["'][^"'\n]*[/\\]containerd\b`,
	))

	versionLinePattern = regexp.MustCompile(`(?m)^[ \t]*version[ \t]*=[ \t]*[1-4]\b`)
	tomlImportPattern  = regexp.MustCompile(`(?m)^[ \t]*imports[ \t]*=[ \t]*\[[^\]]*\.toml["']`)
	// bareRootPattern matches a whole file of blanks, comments, a version and imports.
	bareRootPattern = regexp.MustCompile(`^` + anyOf(
		`\s`,
		`#.*\n`,
		`version[ \t]*=[ \t]*[1-4]\b`,
		`imports[ \t]*=[ \t]*\[[^\]]*\]`,
	) + `+$`)

	// BuildKit and Bottlerocket have settings about containerd in files that look like its own.
	otherProgramPattern = regexp.MustCompile(`(?m)^\[(?:worker\.(?:oci|containerd)|settings\.kubernetes)\]`)
	// tomlStartPattern matches a text whose first statement, if it has any, is a header or a key.
	tomlStartPattern = regexp.MustCompile(`^(?:\s|#.*\n)*(?:$|\[|["'\w. \t-]+=)`)
)

func anyOf(patterns ...string) string { return `(?:` + strings.Join(patterns, "|") + `)` }

// Recognise returns CRIO or Containerd if content is meant as a configuration file or drop-in of that runtime,
// and otherwise "". It does not parse the text, so that a damaged file is recognised and then reported.
func Recognise(content string) string {
	// The patterns know one line end, and those for comments need the last line to have it.
	content = strings.ReplaceAll(content, "\r", "\n") + "\n"
	switch {
	case !looksLikeTOML(content):
		return ""
	case crioPattern.MatchString(content):
		return CRIO
	case otherProgramPattern.MatchString(content):
		return ""
	case containerdPattern.MatchString(content), isContainerdRootFile(content):
		return Containerd
	default:
		return ""
	}
}

// looksLikeTOML goes by how the text starts, since YAML or a script can have a runtime's configuration inside it.
func looksLikeTOML(content string) bool {
	isScript := strings.HasPrefix(content, "#!")
	if isScript || !strings.ContainsAny(content, "=[") {
		return false
	}
	return tomlStartPattern.MatchString(content)
}

// isContainerdRootFile recognises a root file that leaves all of containerd's own settings to its imports.
func isContainerdRootFile(content string) bool {
	if !versionLinePattern.MatchString(content) {
		return false
	}
	return tomlImportPattern.MatchString(content) || bareRootPattern.MatchString(content)
}
