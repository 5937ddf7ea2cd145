package project

import (
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// shape is the form in which a key's values are written.
type shape int

const (
	list shape = iota // or a single value
	single
	boolean
	pairs // a mapping, or a list of KEY=VALUE
	files // a list of sources, or of mappings with one
)

type key struct {
	flag  string
	shape shape
	// check, if set, finds a mistake while its line is still known.
	check func(value string) error
	// locate, if set, makes a path that is relative to the file's folder usable from the current one.
	locate func(folder, value string) string
}

// keys leave out how to reach registries and which programs to run: a file from someone else's repository
// must not be able to weaken TLS, redirect a login, choose a trusted root or start a binary.
var keys = map[string]key{
	"inputs":           {shape: list, locate: locatePath},
	"images":           {flag: "image", shape: list, check: parsedBy(ref.Parse)},
	"releases":         {flag: "release", shape: list, check: parsedBy(ref.Parse)},
	"kubernetes":       {flag: "kubernetes", shape: list},
	"runtimes":         {flag: "runtime", shape: list},
	"openshiftAnsible": {flag: "openshift-ansible", shape: single},
	"charts":           {flag: "chart", shape: list},
	"values":           {flag: "values", shape: list, locate: locateValues},
	"set":              {flag: "set", shape: pairs},
	"setString":        {flag: "set-string", shape: pairs},
	"apiVersions":      {flag: "api-versions", shape: list},
	"namespace":        {flag: "namespace", shape: single},
	"optional":         {flag: "optional", shape: boolean},
	"rules":            {flag: "rules", shape: list, locate: locatePath},
	"excludes":         {flag: "exclude", shape: list},
	"acceptGaps":       {flag: "accept-gap", shape: list},
	"siteDomains":      {flag: "site-domain", shape: list},
	"carryInputs":      {flag: "carry-inputs", shape: boolean},
	"skip":             {flag: "skip", shape: list},
	"platforms":        {flag: "platform", shape: list, check: parsedBy(record.ParsePlatform)},
	"sparse":           {flag: "sparse", shape: boolean},
	"noSignatures":     {flag: "no-signatures", shape: boolean},
	"verifyKeys":       {flag: "verify-key", shape: pairs, locate: locateValues},
	"verifyIdentities": {flag: "verify-identity", shape: pairs},
	"strict":           {flag: "strict", shape: boolean},
	"files":            {flag: "file", shape: files, locate: locatePath},
	"output":           {flag: "output", shape: single, locate: locatePath},
	"split":            {flag: "split", shape: single, check: parsedBy(units.ParseSize)},
	"lock":             {flag: "lock", shape: single, locate: locatePath},
	"registry":         {flag: "registry", shape: single, check: checkRegistry},
	"gitServer":        {flag: "git-server", shape: single},
	"layout":           {flag: "layout", shape: single, check: checkLayout},
	"map":              {flag: "map", shape: pairs},
}

// parsedBy makes a check of a parser.
func parsedBy[T any](parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		_, err := parse(value)
		return err
	}
}

func checkRegistry(value string) error {
	_, err := ref.NewMapping(value, "")
	return err
}

func checkLayout(value string) error {
	const anyRegistry = "r.example"
	_, err := ref.NewMapping(anyRegistry, ref.Layout(value))
	return err
}

// locatePath does not clean the path, so that it keeps a final slash and whatever options follow it.
func locatePath(folder, value string) string {
	isNoPath := value == "-" || strings.Contains(value, "://")
	isUsable := folder == "." || filepath.IsAbs(value)
	if isNoPath || isUsable {
		return value
	}
	return folder + string(filepath.Separator) + strings.TrimPrefix(value, "./")
}

// locateValues is locatePath for [CHART=]FILE and GLOB=FILE.
func locateValues(folder, value string) string {
	if chart, file, ok := strings.Cut(value, "="); ok {
		return chart + "=" + locatePath(folder, file)
	}
	return locatePath(folder, value)
}

// suggestKey returns the fix for an unknown key. known must be sorted.
func suggestKey(name string, known []string) string {
	// Fewer letters than these say too little about the key that was meant.
	const shortestPrefix = 3
	plain := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(name))
	for _, length := range []int{len(plain), shortestPrefix + 1, shortestPrefix} {
		if length < shortestPrefix || length > len(plain) {
			continue
		}
		for _, candidate := range known {
			if strings.HasPrefix(strings.ToLower(candidate), plain[:length]) {
				return "did you mean " + candidate + "?"
			}
		}
	}
	return "the keys are " + strings.Join(known, ", ")
}
