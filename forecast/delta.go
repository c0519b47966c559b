package forecast

import (
	"encoding/binary"
	"math/bits"
)

const wordBytes, wordsPerMask = 4, 8

// deltaCoder writes or reads a series of records, each as the words that differ
// from the record before. That halves a stored forecast, at a small part of the
// cost of a general compressor.
//
// A record is its length, and then for every eight words a mask of those that
// changed, followed by them.
type deltaCoder struct {
	last []byte // padded to a whole number of masks
}

// fit makes room for a record of the given length.
func (d *deltaCoder) fit(length int) {
	for len(d.last) < length {
		d.last = append(d.last, make([]byte, wordBytes*wordsPerMask)...)
	}
}

func (d *deltaCoder) append(data, record []byte) []byte {
	length := len(record)
	d.fit(length)
	data, record = binary.AppendUvarint(data, uint64(length)), append(record, 0, 0, 0) // to fill the last word
	maskAt := 0
	for word := 0; word*wordBytes < length; word++ {
		if word%wordsPerMask == 0 {
			maskAt, data = len(data), append(data, 0)
		}
		next, last := (*[wordBytes]byte)(record[word*wordBytes:]), (*[wordBytes]byte)(d.last[word*wordBytes:])
		if *next != *last {
			data[maskAt] |= 1 << (word % wordsPerMask)
			data, *last = append(data, next[:]...), *next
		}
	}
	return data
}

// cut returns the first record in data, which is valid until the next call. It
// returns nothing if data does not begin with a whole record.
func (d *deltaCoder) cut(data []byte) (record, rest []byte) {
	const maskCovers = wordBytes * wordsPerMask
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data))*maskCovers {
		return nil, nil
	}
	d.fit(int(length))
	data = data[n:]
	for from := 0; from < int(length); from += maskCovers {
		if len(data) == 0 || len(data) <= wordBytes*bits.OnesCount8(data[0]) {
			return nil, nil
		}
		mask := data[0]
		for data = data[1:]; mask != 0; mask, data = mask&(mask-1), data[wordBytes:] {
			*(*[wordBytes]byte)(d.last[from+wordBytes*bits.TrailingZeros8(mask):]) = [wordBytes]byte(data)
		}
	}
	return d.last[:length], data
}
