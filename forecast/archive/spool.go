package archive

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// heldInMemory is how many bytes of packed hours an archive keeps in memory, which is
// about two years of one model's hourly issuances.
var heldInMemory int64 = 16 << 20

// spool keeps an archive's packed hours: the first in memory, and the rest in a
// temporary file, which has no name and goes when the archive does.
type spool struct {
	size atomic.Int64
	file func() (*os.File, error)
}

func newSpool() *spool { return &spool{file: sync.OnceValues(namelessFile)} }

func namelessFile() (*os.File, error) {
	folder, err := os.OpenRoot(os.TempDir()) // through a root, Windows too can remove an open file
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	name := "weatherwake-" + rand.Text()
	f, err := folder.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return f, cmp.Or(err, folder.Remove(name))
}

// keep returns a function that gives data back.
func (s *spool) keep(data []byte) (func() []byte, error) {
	size := int64(len(data))
	offset := s.size.Add(size) - size - heldInMemory
	if offset < 0 {
		kept := slices.Clone(data)
		return func() []byte { return kept }, nil
	}
	f, err := s.file()
	if err == nil {
		_, err = f.WriteAt(data, offset)
	}
	if err != nil {
		return nil, fmt.Errorf("an archive of this size needs room for a temporary file: %w", err)
	}
	return func() []byte {
		read := make([]byte, size)
		if _, err := f.ReadAt(read, offset); err != nil {
			panic(err) // only a failing disk can do this, as it could to a page of memory
		}
		return read
	}, nil
}
