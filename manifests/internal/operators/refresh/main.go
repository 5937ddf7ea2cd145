// Refresh writes the tables of the catalogue of operators, from clones of their repositories.
//
//	go run ./manifests/internal/operators/refresh CLONES [OPERATOR...]
//
// CLONES is a folder with a clone at OWNER/NAME for each operator. Refresh reads the releases' tags with git. It
// fetches nothing and builds nothing, and it leaves the table of an operator that has no clone as it is.
package main

import (
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/operators"
)

const tables = "manifests/internal/operators/" + operators.Folder

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./manifests/internal/operators/refresh CLONES [OPERATOR...]")
	}
	if err := refreshAll(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func refreshAll(clones string, only []string) error {
	catalogue, err := operators.Load()
	if err != nil {
		return err
	}
	var errs []error
	for _, operator := range catalogue {
		isWanted := len(only) == 0 || slices.Contains(only, operator.Name)
		if !isWanted || !slices.ContainsFunc(operator.Images, (*operators.Image).IsPinned) {
			continue
		}
		if err := refresh(operator, clone(filepath.Join(clones, operator.Source))); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", operator.Name, err))
		}
	}
	return errors.Join(errs...)
}

func refresh(operator *operators.Operator, repository clone) error {
	table, err := readTable(operator, repository)
	if err != nil {
		return err
	}
	for _, release := range operator.Table().Releases {
		if !table.Has(release) {
			log.Printf("%s: the release %s is no longer in the table", operator.Name, release)
		}
	}
	header := fmt.Sprintf("# Written by refresh, from the tags of github.com/%s. Do not edit.\n", operator.Source)
	return os.WriteFile(filepath.Join(tables, operator.Name+".tsv"), []byte(header+table.String()), 0o644)
}

// readTable also says what each release lacks, since a constant that was renamed looks like an image that was dropped.
func readTable(operator *operators.Operator, repository clone) (operators.Table, error) {
	var table operators.Table
	releases, err := repository.releases(operator.Tags)
	if err != nil {
		return table, err
	}
	lacking := map[string][]string{}
	for _, release := range releases {
		facts, err := readRelease(operator, repository, release)
		if err != nil {
			return table, err
		}
		for _, name := range namesLacking(operator, release, facts) {
			lacking[name] = append(lacking[name], release.version)
		}
		// A release in which nothing is found stays unknown, and so is a gap.
		if slices.ContainsFunc(facts, func(fact operators.Fact) bool { return fact.Image != "" }) {
			table.Add(release.version, facts)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		log.Printf("%s: no %s in %s", operator.Name, name, strings.Join(slices.Compact(lacking[name]), " "))
	}
	return table, nil
}

func namesLacking(operator *operators.Operator, release release, facts []operators.Fact) []string {
	var names []string
	for _, image := range operator.Images {
		if !image.IsIn(release.version) {
			continue
		}
		if image.IsPinned() {
			names = append(names, image.Name)
		}
		names = append(names, containerSettings(image)...)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(facts, func(fact operators.Fact) bool { return fact.Name == name })
	})
}
