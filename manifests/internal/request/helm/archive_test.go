package helm_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

// writeShopArchive writes shop.tgz with a prefix in place of the chart's folder.
func writeShopArchive(t *testing.T, prefix string) {
	t.Helper()
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	var errs []error
	for _, file := range txtar.Parse([]byte(shop)).Files {
		header := &tar.Header{Name: prefix + file.Name[len("shop/"):], Size: int64(len(file.Data))}
		errs = append(errs, entries.WriteHeader(header))
		_, err := entries.Write(file.Data)
		errs = append(errs, err)
	}
	errs = append(errs, entries.Close(), zipped.Close(), os.WriteFile("shop.tgz", archive.Bytes(), 0o644))
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestArchiveMadeInTheChartsFolder(t *testing.T) {
	scantest.Files(t, "")
	writeShopArchive(t, "./")
	scantest.Scan(t, manifests.Options{}).WantImages(nginx)
	scantest.Scan(t, manifests.Options{Paths: []string{"shop.tgz"}}).WantImages(nginx)
}

func TestArchiveThatHelmRefusesIsAnError(t *testing.T) {
	scantest.Files(t, "")
	writeShopArchive(t, "./shop/")
	scantest.WantError(t, manifests.Options{}, "not a valid chart")
}
