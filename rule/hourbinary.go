package rule

import (
	"encoding/binary"
	"errors"
	"time"
)

// binaryVersion follows Start in an hour's binary form. Version 1 had its set
// of metrics in that place, and never set the high bits, so each version
// refuses what the other wrote.
const binaryVersion = 0xFFFF_0002

// AppendBinary appends a compact form, with Start to the second. It is for
// caches only, as it may change between versions. It does not mark its own end.
func (h Hour) AppendBinary(b []byte) ([]byte, error) {
	b = binary.LittleEndian.AppendUint64(b, uint64(h.Start.Unix()))
	b = binary.LittleEndian.AppendUint32(b, binaryVersion)
	b = binary.LittleEndian.AppendUint64(b, uint64(h.Metrics()))
	for m := range h.known.All() {
		b = binary.LittleEndian.AppendUint32(b, uint32(h.steps[m]))
	}
	return append(b, h.custom...), nil
}

// MarshalBinary returns what AppendBinary appends.
func (h Hour) MarshalBinary() ([]byte, error) { return h.AppendBinary(nil) }

var errDamagedHour = errors.New("the binary form of an hour is damaged, or of another version")

// UnmarshalBinary reads what one call of AppendBinary wrote.
func (h *Hour) UnmarshalBinary(data []byte) error {
	const versionAt, knownAt, header, word = 8, 12, 20, 4
	if len(data) < header || binary.LittleEndian.Uint32(data[versionAt:]) != binaryVersion {
		return errDamagedHour
	}
	stated := Metrics(binary.LittleEndian.Uint64(data[knownAt:]))
	read := Hour{Start: time.Unix(int64(binary.LittleEndian.Uint64(data)), 0).UTC(), known: stated &^ CustomMetrics}
	if read.known>>sourceCount != 0 {
		return errDamagedHour
	}
	data = data[header:]
	for m := range read.known.All() {
		if len(data) < word {
			return errDamagedHour
		}
		read.steps[m], data = int32(binary.LittleEndian.Uint32(data)), data[word:]
		if v, _ := read.Value(m); !metrics[m].plausible(v) {
			return errDamagedHour
		}
	}
	if read.custom = customValues(data); read.Metrics() != stated || !read.custom.valid() {
		return errDamagedHour
	}
	*h = read
	return nil
}
