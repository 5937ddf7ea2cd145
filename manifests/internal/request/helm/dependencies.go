package helm

// This file does what 'helm dependency build' would, in memory.

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// missingSubchart is the error for a dependency that cannot be had.
type missingSubchart struct {
	name  string
	cause error
}

func (m missingSubchart) Error() string {
	return fmt.Sprintf("the chart needs the subchart %s: %s", m.name, m.cause)
}

func (m missingSubchart) Unwrap() error { return m.cause }

func missingDependencies(parsed *chart.Chart) []*chart.Dependency {
	return slices.DeleteFunc(slices.Clone(parsed.Metadata.Dependencies), func(wanted *chart.Dependency) bool {
		isIt := func(subchart *chart.Chart) bool { return subchart.Name() == wanted.Name }
		return slices.ContainsFunc(parsed.Dependencies(), isIt)
	})
}

// fetchDependencies returns the archives that a chart's charts folder lacks.
func (l *folderLoader) fetchDependencies(
	ctx context.Context, folder source.Input, parsed *chart.Chart,
) ([]*archive.BufferedFile, error) {
	var files []*archive.BufferedFile
	var fetched []fetchedDependency
	for _, wanted := range missingDependencies(parsed) {
		subchart, err := l.loadDependency(ctx, folder, wanted, lockedVersion(parsed, wanted))
		if err != nil {
			return nil, hint.Wrap(missingSubchart{name: wanted.Name, cause: err}).
				WithDefaultFix("run 'helm dependency build' in the chart's folder")
		}
		if subchart.fetched != nil {
			index := slices.Index(parsed.Metadata.Dependencies, wanted)
			fetched = append(fetched, fetchedDependency{index: index, chart: subchart.fetched})
		}
		// One chart may be wanted twice, under two aliases.
		name := fmt.Sprintf("charts/%s-%s.tgz", subchart.Name(), subchart.Metadata.Version)
		if !slices.ContainsFunc(files, func(file *archive.BufferedFile) bool { return file.Name == name }) {
			files = append(files, &archive.BufferedFile{Name: name, Data: subchart.archive})
		}
	}
	l.recordDependencies(folder, fetched)
	return files, nil
}

// lockedVersion returns the version that Chart.lock holds a dependency to, or else its own.
func lockedVersion(parsed *chart.Chart, wanted *chart.Dependency) string {
	index := slices.Index(parsed.Metadata.Dependencies, wanted)
	if parsed.Lock == nil || index >= len(parsed.Lock.Dependencies) {
		return wanted.Version
	}
	locked := parsed.Lock.Dependencies[index]
	if locked == nil || locked.Name != wanted.Name || !InRange(locked.Version, wanted.Version) {
		return wanted.Version // the lock is stale
	}
	return locked.Version
}

// InRange reports whether a locked version suits a range. One that is empty or not valid takes any.
func InRange(version, versions string) bool {
	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return true
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}

func (l *folderLoader) loadDependency(
	ctx context.Context, folder source.Input, wanted *chart.Dependency, version string,
) (*loadedChart, error) {
	if path, isLocal := strings.CutPrefix(wanted.Repository, "file://"); isLocal {
		return l.loadNeighbour(ctx, folder, path)
	}
	if wanted.Repository == "" {
		return nil, errors.New("it is not in the charts folder, and has no repository")
	}
	address := fetch.ChartAddress{Repository: wanted.Repository, Name: wanted.Name, Version: version}
	fetched, err := l.env.Fetcher.Chart(ctx, address)
	if err != nil {
		return nil, err
	}
	loaded, err := loadArchive(source.Input{Path: fetched.Source}, fetched.Archive)
	if err == nil {
		loaded.fetched = fetched
	}
	return loaded, err
}

// loadNeighbour loads a dependency at a path from the chart's folder.
func (l *folderLoader) loadNeighbour(ctx context.Context, folder source.Input, path string) (*loadedChart, error) {
	neighbour := folder.Child(path)
	if _, isWithin := l.tree.At(neighbour.Path); !isWithin || filepath.IsAbs(path) {
		return nil, fmt.Errorf("%s leads out of the repository", path)
	}
	below := *l
	below.above = append(slices.Clone(l.above), source.Identity(folder.Path))
	if slices.Contains(below.above, source.Identity(neighbour.Path)) {
		return nil, errors.New("the charts depend on each other")
	}
	return below.loadLocal(ctx, neighbour)
}
