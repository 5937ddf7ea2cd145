// Package embedded takes out the files that other files hold: those of cloud-init, Ignition, Butane, Cluster API,
// Talos, kind, Ansible tasks and Secrets. Each is then read like any input, and an edit is encoded again.
package embedded

import (
	"path"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format leaves all else in an object to be searched.
func Format(env *source.Env) source.Format {
	r := &reader{env: env}
	return source.Format{File: r.readFile, Object: r.readObject}
}

type reader struct {
	env *source.Env
	// unpacked counts the bytes that have come out of gzip in this scan.
	unpacked atomic.Int64
}

var provisioning = regexp.MustCompile(`^(?:## *template: *jinja\s+)?\s*#cloud-config\b|` +
	`^\s*\{\s*"ignition"\s*:|(?m)^variant: *["']?(?:fcos|flatcar|openshift|rhcos|r4e|fiot)\b`)

// readFile takes the configs that go by any name, and so may show no sign of an image until they are decoded.
func (r *reader) readFile(file *source.File, out *source.Found) bool {
	if file.NamedAsDocument() {
		return false
	}
	if readMultipart(file, out) {
		return true
	}
	isIgnition := file.Ext() == ".ign"
	if !isIgnition && !provisioning.MatchString(file.Text[:min(len(file.Text), sampleSize)]) {
		return false
	}
	if _, parses := file.Documents(); !parses {
		return readUnparsed(r.env, file, out)
	}
	r.env.Search(file, out)
	return true
}

// sampleSize is far more than the comments on top of a config.
const sampleSize = 4 << 10

func (r *reader) readObject(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	h := &holder{reader: r, file: file, object: object, out: out}
	if object.Text("kind") == "Secret" {
		h.readSecret()
		return false
	}
	source.WalkFields(object, h.readField)
	return false
}

// holder is an object that may hold files.
type holder struct {
	*reader
	file   *source.File
	object *yamldoc.Node
	out    *source.Found
}

// entry is a file in a holder.
type entry struct {
	// path is where the file goes on a machine. The files of one group go to the same machine.
	path  string
	group *yamldoc.Node
	value *yamldoc.Node
	content
	// isFragment is set if the text is added to a file that comes from elsewhere.
	isFragment bool
	// hash is Ignition's checksum of the text, if it has one.
	hash *yamldoc.Node
}

// add has an entry read as a file, unless it is better searched where it stands.
func (h *holder) add(e entry) {
	if !e.value.Is(yamldoc.Scalar) {
		return
	}
	e.content = h.gunzip(e)
	decoded, encoding, err := text.Decode([]byte(e.text))
	isText := err == nil && strings.TrimSpace(decoded) != "" && !strings.Contains(decoded, "\x00")
	if !isText || !h.standsAlone(e) {
		return
	}
	if e.isFragment && path.Ext(e.path) == ".toml" {
		e.path += ".part" // it is not the whole config that its path promises
	}
	outer := h.file
	inner := &source.File{
		Input:       outer.Within(e.group.Line(), e.path),
		Text:        decoded,
		Encoding:    encoding,
		DecodedFrom: outer,
		OuterLine:   e.outerLines(),
		Encode: func(edited string, edits *source.Edits) error {
			e.put(string(encoding.Encode(edited)), edits.YAML(outer))
			return nil
		},
	}
	h.out.Files = append(h.out.Files, inner)
	h.out.Taken = append(h.out.Taken, e.value)
	if e.isEncoded() && redact.Text(decoded) != decoded {
		h.out.Sensitive = append(h.out.Sensitive, outer.Outermost())
	}
}

var (
	needsItsFolder = regexp.MustCompile(`(?:^|/)(?:Chart\.yaml|kustomization\.ya?ml|Kustomization)$`)
	pauseSetting   = regexp.MustCompile(`(?m)^[^#\n]*\b(?:sandbox_image|sandbox|pause_image)["']?[ \t]*=`)
	// Talos, k0s, k3s and RKE2 add the files in these folders to a config of their own.
	distributionFolder = regexp.MustCompile(`^/(?:etc/cri|var/cri|etc/k0s|var/lib/rancher)/`)
)

// standsAlone reports whether an entry means as a file what it means on the machine.
func (h *holder) standsAlone(e entry) bool {
	if needsItsFolder.MatchString(e.path) {
		return false
	}
	leavesPause := runtimes.Recognise(e.text) != "" && !pauseSetting.MatchString(e.text)
	if leavesPause {
		// Read alone, it would call for the runtime's built-in image, which these machines do not pull.
		return !e.isFragment && !distributionFolder.MatchString(e.path) && !isForOpenShift(h.object)
	}
	// What a chart renders can move by its values only if it is found in the object itself.
	return e.isEncoded() || !h.file.Rendered()
}

func isForOpenShift(object *yamldoc.Node) bool {
	variant := object.Text("variant")
	return object.Text("kind") == "MachineConfig" || variant == "openshift" || variant == "rhcos"
}

// outerLines returns the entry's source.File.OuterLine. The lines are read now, since a node is for one goroutine.
func (e entry) outerLines() func(int) int {
	start := e.value.Line()
	whole := func(int) int { return start }
	if e.isEncoded() {
		return whole
	}
	body := strings.TrimRight(e.value.Value, "\r\n")
	first := e.value.LineAt(0)
	if e.value.LineAt(len(body)-1)-first != strings.Count(body, "\n") {
		return whole
	}
	return func(line int) int { return max(start, first+line-1) }
}
