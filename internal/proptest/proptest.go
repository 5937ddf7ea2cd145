// Package proptest runs property tests from a seed that the environment may vary.
package proptest

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

const (
	seedVariable = "AIRGAP_TEST_SEED"
	// defaultSeed is fixed, so that a plain "go test" gives the same result each time.
	defaultSeed = 1
	// seedFlag is rapid's only way to take a seed. Its value 0 stands for a random one.
	seedFlag = "rapid.seed"
)

// Check is rapid.Check, with the seed in AIRGAP_TEST_SEED or else a fixed one. It logs the seed.
// The flag -rapid.seed, which a failure's report suggests, beats both.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seed := flag.Lookup(seedFlag).Value
	if seed.String() == "0" {
		if err := seed.Set(strconv.FormatUint(environmentSeed(t), 10)); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("%s=%s", seedVariable, seed)
	rapid.Check(t, property)
}

func environmentSeed(t *testing.T) uint64 {
	t.Helper()
	value := os.Getenv(seedVariable)
	if value == "" {
		return defaultSeed
	}
	seed, err := strconv.ParseUint(value, 10, 64)
	if err != nil || seed == 0 {
		t.Fatalf("%s=%s is not a positive number", seedVariable, value)
	}
	return seed
}
