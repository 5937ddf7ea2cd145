package safefile

import "os"

// Set holds a value for each of many files, and finds it by any path to the file. The zero Set is empty.
type Set[V any] struct {
	byTarget map[string]V
	// linked are the files with several names, which only a comparison with each can find.
	linked []linkedFile[V]
}

type linkedFile[V any] struct {
	info  os.FileInfo
	value V
}

// Add gives a file a value. The file need not exist yet.
func (s *Set[V]) Add(path string, value V) {
	target, err := resolve(path)
	if err != nil {
		return // nothing can be written there either
	}
	if s.byTarget == nil {
		s.byTarget = map[string]V{}
	}
	s.byTarget[target] = value
	if info, err := os.Stat(target); err == nil && isHardLinked(info) {
		s.linked = append(s.linked, linkedFile[V]{info: info, value: value})
	}
}

// Find returns the value of the file that a path leads to.
func (s *Set[V]) Find(path string) (value V, found bool) {
	target, err := resolve(path)
	if err != nil {
		return value, false
	}
	if value, found = s.byTarget[target]; found {
		return value, true
	}
	info, err := os.Stat(target)
	if err != nil || !isHardLinked(info) {
		return value, false
	}
	for _, file := range s.linked {
		if os.SameFile(file.info, info) {
			return file.value, true
		}
	}
	return value, false
}
