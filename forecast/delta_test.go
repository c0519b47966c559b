package forecast

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestDeltasKeepEveryRecordAndRefuseACutOne(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var writer, reader deltaCoder
	for range 2000 {
		record := make([]byte, 1+dice.IntN(100))
		for range dice.IntN(12) {
			record[dice.IntN(len(record))] = byte(dice.IntN(3))
		}
		data := writer.append(nil, record)
		if got, _ := new(deltaCoder).cut(data[:dice.IntN(len(data))]); got != nil {
			t.Fatalf("read %x from a part of %x", got, data)
		}
		if got, rest := reader.cut(data); !bytes.Equal(got, record) || len(rest) > 0 {
			t.Fatalf("wrote %x, and read %x with %x left over", record, got, rest)
		}
	}
}
