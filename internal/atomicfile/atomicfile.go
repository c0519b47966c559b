// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Replace puts content at path. A reader sees the old file or the new, and so
// does one that comes after a crash.
func Replace(path string, content io.WriterTo) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name one", path)
	}
	// The draft is hidden, so that one left by a crash is not taken for data.
	draft, err := os.Create(filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%d.tmp", filepath.Base(path), os.Getpid())))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) // it is gone already, unless something failed
	_, err = content.WriteTo(draft)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
