package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weatherwake/weatherwake/forecast"
)

var errCut = errors.New("the last line is cut short, and was left out")

// file is one file of an archive, and what has been read from it.
type file struct {
	path            string
	zipped, isTruth bool

	lines      []*packed
	truth      []forecast.Observation
	truthLines []int
	cut        []error
	err        error
	room       line // reused for each line
}

// list returns an archive's files, and a warning for each that may be meant as one.
func list(dir string) (files []*file, strays []error, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("an archive is a folder of *.jsonl or *.jsonl.gz files: %w", err)
	}
	for _, e := range entries {
		name, zipped := strings.CutSuffix(strings.ToLower(e.Name()), ".gz")
		path, isTruth := filepath.Join(dir, e.Name()), strings.Contains("-"+name, "-truth.")
		switch {
		case e.IsDir() || strings.HasPrefix(name, "."):
		case strings.HasSuffix(name, ".jsonl"):
			files = append(files, &file{path: path, zipped: zipped, isTruth: isTruth})
		case isTruth || strings.Contains(name, ".jsonl") || strings.HasSuffix(name, ".ndjson"):
			strays = append(strays, fmt.Errorf("%s was left out: only *.jsonl and *.jsonl.gz files are read", path))
		}
	}
	return files, strays, nil
}

func (f *file) read(ctx context.Context) error {
	return f.eachLine(func(text []byte, at position) error {
		return cmp.Or(ctx.Err(), f.add(text, at))
	})
}

func (f *file) add(text []byte, at position) error {
	if f.isTruth {
		h, err := parseTruth(text)
		if err != nil {
			return at.fault(err)
		}
		f.truth, f.truthLines = append(f.truth, h), append(f.truthLines, at.line)
		return nil
	}
	p, err := f.room.parse(text)
	if err != nil {
		return at.fault(err)
	}
	p.from = at
	f.lines = append(f.lines, p)
	return nil
}

// eachLine calls use for every line that is neither blank nor cut short.
func (f *file) eachLine(use func(text []byte, at position) error) error {
	opened, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer opened.Close()
	var r io.Reader = opened
	if f.zipped {
		switch r, err = gzip.NewReader(opened); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			f.cut = append(f.cut, position{f.path, 1}.fault(errCut))
			return nil
		case err != nil:
			return fmt.Errorf("%s: %w; if it is plain text, drop .gz from its name", f.path, err)
		}
	}

	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLineBytes)
	var ifFollowed error // the fault of an unfinished line, unless it is the last
	at := position{f.path, 1}
	for ; lines.Scan(); at.line++ {
		text := bytes.TrimSpace(lines.Bytes())
		if len(text) == 0 {
			continue
		}
		if ifFollowed != nil {
			return ifFollowed
		}
		if err := use(text, at); err != nil && unfinished(text) {
			ifFollowed, f.cut = err, append(f.cut, at.fault(errCut))
		} else if err != nil {
			return err
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, io.ErrUnexpectedEOF): // the compressed stream stops short
		if len(f.cut) == 0 {
			f.cut = append(f.cut, at.fault(errCut))
		}
	case errors.Is(err, bufio.ErrTooLong):
		return at.fault(fmt.Errorf("the line is over the limit of %d MiB", maxLineBytes>>20))
	case err != nil:
		return at.fault(err)
	}
	return nil
}

// unfinished reports whether text is the beginning of a JSON value. After a
// power cut, zeros may stand where the rest should be.
func unfinished(text []byte) bool {
	err := json.NewDecoder(bytes.NewReader(bytes.TrimRight(text, "\x00"))).Decode(new(json.RawMessage))
	return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}
