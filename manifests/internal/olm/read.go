package olm

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/layer"
	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	// maxCatalog is several times the files of Red Hat's largest catalog.
	maxCatalog = 16 << 30
	// readSize is how much of a file is read at once, and how far its first character is looked for.
	readSize = 256 << 10
)

// asOpmReads are the liberties that opm's decoder takes.
var asOpmReads = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.AllowInvalidUTF8(true),
)

// Spool keeps a catalog's blobs while it is in use. An empty *os.File is one.
type Spool interface {
	io.Writer
	io.ReaderAt
}

// extent is where a blob is in the spool.
type extent struct{ start, end int64 }

// Read reads the catalog in an image. With a nil spool, it can be listed and not filtered.
func Read(ctx context.Context, repository oci.Repository, root *oci.Manifest, spool Spool) (*Catalog, error) {
	manifest, image, err := readImage(ctx, repository, root)
	if err != nil {
		return nil, err
	}
	r := &reader{image: image, files: map[string]*file{}, ignores: map[string]string{}}
	r.spool.to = io.Discard
	if spool != nil {
		r.spool.to = spool
	}
	if err := layer.Walk(ctx, repository, manifest, image.folder, r.visit); err != nil {
		return nil, err
	}
	catalog := &Catalog{Packages: map[string]*Package{}, image: image, spool: spool}
	if err := r.fill(catalog); err != nil {
		return nil, hint.Wrap(err).WithFix("correct the catalog until 'opm validate' passes")
	}
	return catalog, nil
}

// reader reads each file as it passes, since only the end of the image tells which of them are ignored.
type reader struct {
	image   image
	spool   countingWriter
	size    int64 // of the files so far
	files   map[string]*file
	ignores map[string]string // the text of each .indexignore, by its folder
}

type file struct {
	blobs []*blob
	fault error
}

func (r *reader) visit(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeDir {
		r.image.noteFolder(header)
		return nil
	}
	if !isBelow(header.Name, r.image.folder) {
		return nil
	}
	r.size += header.Size
	if r.size > maxCatalog {
		return fmt.Errorf("its files are larger than the limit of %d GiB", maxCatalog>>30)
	}
	if path.Base(header.Name) == ignoreFile {
		patterns, err := io.ReadAll(content)
		r.ignores[path.Dir(header.Name)] = string(patterns)
		return err
	}
	f := &file{fault: errors.New("it is a link, and not a file")}
	if header.Typeflag == tar.TypeReg {
		f.fault = r.readFile(f, bufio.NewReaderSize(content, int(min(header.Size, readSize))))
	}
	r.files[header.Name] = f
	return r.spool.err
}

func (r *reader) readFile(f *file, content *bufio.Reader) error {
	start, _ := content.Peek(content.Size()) // a failure shows again in what follows
	if kubeyaml.IsJSONBuffer(start) {
		return r.readJSON(f, content)
	}
	documents := kubeyaml.NewYAMLReader(content)
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		converted, err := yaml.YAMLToJSON(document)
		if err != nil {
			return err
		}
		if err := r.readJSON(f, bytes.NewReader(converted)); err != nil {
			return err
		}
	}
}

func (r *reader) readJSON(f *file, content io.Reader) error {
	offset := r.spool.count
	decoder := jsontext.NewDecoder(io.TeeReader(content, &r.spool), asOpmReads)
	for {
		start := decoder.InputOffset()
		var b *blob // stays nil for an empty YAML document
		err := json.UnmarshalDecode(decoder, &b)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if b != nil {
			b.extent = extent{start: offset + start, end: offset + decoder.InputOffset()}
			b.Properties = slices.DeleteFunc(b.Properties, property.isForPeople)
			f.blobs = append(f.blobs, b)
		}
	}
}

func (r *reader) fill(catalog *Catalog) error {
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		if isIgnored(name, r.ignores) {
			continue
		}
		if fault := r.files[name].fault; fault != nil {
			return fmt.Errorf("cannot read its file %s: %w", name, fault)
		}
		for _, b := range r.files[name].blobs {
			catalog.add(b)
		}
	}
	if len(catalog.Packages) == 0 {
		return fmt.Errorf("it has no package in %s", r.image.folder)
	}
	for _, p := range catalog.Packages {
		p.validate()
	}
	return nil
}

// countingWriter keeps its failure, which is the disk's and must not pass for a fault in a file.
type countingWriter struct {
	to    io.Writer
	count int64
	err   error
}

func (w *countingWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	w.count += int64(n)
	if err != nil {
		w.err = err
	}
	return n, err
}
