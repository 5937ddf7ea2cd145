package local

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/airgap-tools/airgap/internal/oci"
)

// files are those in a tar or a folder. Their names have slashes.
type files interface {
	// size reports false if there is no such file.
	size(name string) (int64, bool)
	open(name string, from, to int64) (io.ReadCloser, error)
	close()
}

func openFiles(ctx context.Context, path string) (files, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return folder(path), nil
	}
	return readTar(ctx, path)
}

// readSmall reads a list, a manifest or a config.
func readSmall(from files, name string) ([]byte, error) {
	size, exists := from.size(name)
	if !exists {
		return nil, fmt.Errorf("its file %s is %w", name, oci.ErrNotFound)
	}
	if size > oci.MaxConfig {
		return nil, fmt.Errorf("its file %s is larger than the limit of %d MiB", name, oci.MaxConfig>>20)
	}
	return readStart(from, name, size)
}

func readStart(from files, name string, length int64) ([]byte, error) {
	content, err := from.open(name, 0, length)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// readJSON decodes a file into v, and returns its bytes.
func readJSON(from files, name string, v any) ([]byte, error) {
	data, err := readSmall(from, name)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return nil, fmt.Errorf("its file %s is not valid: %w", name, err)
	}
	return data, nil
}

// folder is an OCI layout that is not packed. It follows links, as Bazel makes them.
type folder string

func (f folder) size(name string) (int64, bool) {
	info, err := os.Stat(filepath.Join(string(f), name))
	if err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) {
		return 0, false
	}
	return info.Size(), true
}

func (f folder) open(name string, from, to int64) (io.ReadCloser, error) {
	return openSection(filepath.Join(string(f), name), from, to)
}

func (folder) close() {}

func openSection(path string, from, to int64) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, from, to-from), file}, nil
}
