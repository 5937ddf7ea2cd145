package pack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/withheld"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/record"
)

// File is a file, a folder or a URL to carry.
type File struct {
	Source string
	Name   string // in the bundle; by default the last part of the source
	SHA256 string // what it must hash to, in hexadecimal; optional
	CopyOf string // the address that a file on this host was fetched from, for the record
}

// carriedFile is one file of the bundle, and where its bytes come from.
type carriedFile struct {
	record.File
	origin string // for messages
	source blobSource
	data   []byte // if it is small enough to keep
}

// addFiles finds each file's digest and size, which the head of the bundle needs before any blob is written.
func (p *packer) addFiles(ctx context.Context, files []File, own *withheld.Set) error {
	var errs []error
	for _, file := range files {
		if strings.Contains(file.Source, "://") {
			errs = append(errs, p.addDownload(ctx, file))
		} else {
			errs = append(errs, failure.About(redact.Address(file.Source), p.addPath(ctx, file, own)))
		}
	}
	slices.SortStableFunc(p.files, func(a, b carriedFile) int { return cmp.Compare(a.Name, b.Name) })
	p.files = slices.CompactFunc(p.files, func(a, b carriedFile) bool { return a.File == b.File })
	return errors.Join(errs...)
}

// wantedDigest returns the digest that the file must have, or "" if any will do.
func (f File) wantedDigest() (digest.Digest, error) {
	if f.SHA256 == "" {
		return "", nil
	}
	hex := strings.TrimPrefix(strings.ToLower(f.SHA256), "sha256:")
	want := digest.NewDigestFromEncoded(digest.SHA256, hex)
	if want.Validate() != nil {
		return "", errors.New("its sha256 is not 64 hexadecimal digits")
	}
	return want, nil
}

// checkDigest passes any file if want is empty.
func (c *carriedFile) checkDigest(want digest.Digest) error {
	got := digest.Digest(c.Digest)
	if want == "" || got == want {
		return nil
	}
	return hint.Errorf("its sha256 is %s, and %s was expected", got.Encoded(), want.Encoded()).
		WithFix("check where the file came from before you change the checksum")
}

// measure sets the file's digest and size from its content, and keeps that if it has at most maxKept bytes.
func (c *carriedFile) measure(content io.Reader, maxKept int64) error {
	start, err := io.ReadAll(io.LimitReader(content, maxKept+1))
	if err != nil {
		return err
	}
	if int64(len(start)) <= maxKept {
		c.data = start
	}
	digester := digest.SHA256.Digester()
	c.Size, err = io.Copy(digester.Hash(), io.MultiReader(bytes.NewReader(start), content))
	c.Digest = digester.Digest().String()
	return err
}

// fileName is a name that extract would write, and what it is for.
type fileName struct {
	name   string
	origin string
}

// fileNames includes the absent files, which a later bundle is to bring.
func (p *packer) fileNames() []fileName {
	var names []fileName
	var charts []record.Chart
	for _, chart := range p.charts {
		charts = append(charts, chart.Chart)
	}
	for _, file := range record.ChartFiles(charts) {
		names = append(names, fileName{name: file.Name, origin: "the chart " + file.Source})
	}
	for _, file := range p.absentFiles {
		names = append(names, fileName{name: file.Name, origin: file.Source})
	}
	for _, file := range p.files {
		names = append(names, fileName{name: file.Name, origin: file.origin})
	}
	return names
}

// checkFileNames refuses files that extract could not write side by side.
func checkFileNames(files []fileName) error {
	var errs []error
	origins := map[string]string{}
	for _, file := range files {
		errs = append(errs, file.checkIsFree(origins))
		origins[file.name] = file.origin
	}
	for _, file := range files {
		errs = append(errs, file.checkFolders(origins))
	}
	return errors.Join(errs...)
}

func (f fileName) checkIsFree(origins map[string]string) error {
	if !record.ValidFileName(f.name) {
		return hint.Errorf("%s cannot be carried under the name %q", f.origin, f.name).
			WithFix("add #name=NAME, with a relative path that has no backslash")
	}
	if other, taken := origins[f.name]; taken {
		return hint.Errorf("%s and %s would both be carried as %s", other, f.origin, f.name).
			WithFix("carry the folder that holds both, or add #name=NAME to one of them")
	}
	return nil
}

// checkFolders refuses a file that has the name of one of f's folders.
func (f fileName) checkFolders(origins map[string]string) error {
	var errs []error
	for folder := path.Dir(f.name); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if other, taken := origins[folder]; taken {
			err := hint.Errorf("%s would be carried as %s, which is the folder of %s", other, folder, f.name).
				WithFix("add #name=NAME to one of them")
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
