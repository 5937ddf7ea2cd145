package flux

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// variables are those of a Kustomization's postBuild. One that no file decides stays in the text as ${NAME}.
type variables struct {
	installer *source.Installer
	known     map[string]variable
	// unread is why one of their sources could not be read, which may have any variable. It is nil if all could.
	unread error

	// What the build has used, and those of the undecided variables that may change an image.
	used      map[*yamldoc.Node]bool
	undecided map[string]error
}

type variable struct {
	value string
	node  *yamldoc.Node
	err   error // why the value cannot be read
}

// readVariables returns nil if Flux would fill in nothing, not even a default.
func readVariables(env *source.Env, installer *source.Installer, postBuild *yamldoc.Node) *variables {
	v := &variables{
		installer: installer,
		known:     map[string]variable{},
		used:      map[*yamldoc.Node]bool{},
		undecided: map[string]error{},
	}
	for _, entry := range postBuild.Get("substituteFrom").Items() {
		data, err := install.FindData(env, installer, referenceAt(entry))
		if err == nil {
			v.addData(data)
		} else if !install.IsOptionalAndAbsent(entry, err) {
			v.unread = err
		}
	}
	for name, value := range postBuild.Get("substitute").Entries() {
		v.known[name.Value] = variable{value: value.Value, node: value}
	}
	if len(v.known) == 0 && v.unread == nil && postBuild.Text("substituteStrategy") != "Always" {
		return nil
	}
	return v
}

func (v *variables) addData(data *install.Data) {
	for name := range data.Entries {
		entry, err := data.Get(name)
		v.known[name] = variable{value: strings.ReplaceAll(entry.Node.Value, "\n", ""), node: entry.Written, err: err}
	}
}

var (
	exempt = regexp.MustCompile(`(?m)^ +kustomize\.toolkit\.fluxcd\.io/substitute: ["']?disabled`)
	// bareUse matches ${NAME}, and the $$ by which a text says that it means none.
	bareUse = regexp.MustCompile(`\$\$|\$\{\w+\}`)
)

// substitute is kustomize.Install.Substitute.
func (v *variables) substitute(object string) (string, error) {
	if !strings.Contains(object, "$") || exempt.MatchString(object) {
		return object, nil
	}
	// Flux refuses a variable that has neither a value nor a default, and once made it empty. Here it stays.
	bare := map[string]bool{}
	for _, use := range bareUse.FindAllString(object, -1) {
		bare[strings.Trim(use, "${}")] = true
	}
	undecided := map[string]error{}
	filled, err := envsubst.Eval(object, func(name string) (string, bool) {
		value, err := v.valueOf(name, bare[name])
		if err != nil {
			undecided[name] = err
			return "${" + name + "}", true
		}
		return value, true
	})
	if err != nil {
		return "", errors.New("its variables cannot be filled in; write $${ for a ${ that is meant as it is")
	}
	for name, cause := range undecided {
		if mayChangeImage(filled, name) {
			v.undecided[name] = cause
		}
	}
	return filled, nil
}

// valueOf returns "" for a variable that is not set, so that its default counts.
func (v *variables) valueOf(name string, hasNoDefault bool) (string, error) {
	known, isKnown := v.known[name]
	switch {
	case isKnown:
		v.used[known.node] = true
		return known.value, known.err
	case v.unread != nil:
		return "", v.unread
	case hasNoDefault:
		return "", hint.Errorf("nothing sets it").WithFix("set it under postBuild")
	default:
		return "", nil
	}
}

var (
	holdsValues = regexp.MustCompile(`(?m)^kind: HelmRelease$|^  [\w.-]*values[\w.-]*: `)
	imageKey    = regexp.MustCompile(`(?i)image|repository|registry|^tag$`)
	// plainKey matches the keys whose values switch nothing, whatever they are.
	plainKey = regexp.MustCompile(`(?i)(?:host(?:name)?|domain|ur[il]|endpoint|server|addr(?:ess)?|cidr|` +
		`email|user(?:name)?|timezone|class(?:name)?)$|(?-i:IPs?|^ips?|^TZ)$`)
)

// mayChangeImage reports whether a variable is part of an image, or is all of a chart's value, which may be a switch.
// Most are parts of host names.
func mayChangeImage(object, name string) bool {
	use := "${" + name + "}"
	for line := range strings.Lines(object) {
		key, value, _ := strings.Cut(strings.TrimLeft(line, " -"), ": ")
		if !strings.Contains(value, use) || redact.IsSecretName(key) {
			continue
		}
		isWhole := strings.Trim(value, "\"'\n") == use
		if imageKey.MatchString(key) || isWhole && !plainKey.MatchString(key) && holdsValues.MatchString(object) {
			return true
		}
	}
	return false
}

// review is kustomize.Install.Review.
func (v *variables) review(out *source.Found) {
	out.Used = slices.AppendSeq(out.Used, maps.Keys(v.used))
	for _, name := range slices.Sorted(maps.Keys(v.undecided)) {
		cause := v.undecided[name]
		out.Gapf(record.GapPlaceholder, v.installer.Origin,
			"no file decides the variable %s of %s, which may change an image: %s", name, v.installer, cause).
			WithFix("%s", hint.Fix(cause))
	}
}
