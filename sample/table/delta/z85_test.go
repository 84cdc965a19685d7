package delta

import (
	"bytes"
	"encoding/binary"
	"testing"
)

func encodeZ85(data []byte) (text string) {
	for ; len(data) >= 4; data = data[4:] {
		n := binary.BigEndian.Uint32(data)
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text += string(z85Digits[n/unit%85])
		}
	}
	return text
}

// FuzzZ85 checks the round trip from either end.
func FuzzZ85(f *testing.F) {
	f.Add("HelloWorld")
	f.Add("#####")
	f.Fuzz(func(t *testing.T, text string) {
		if data := decodeZ85(text); data != nil && encodeZ85(data) != text {
			t.Fatalf("%q reads as %x", text, data)
		}
		if data := []byte(text[:len(text)&^3]); !bytes.Equal(decodeZ85(encodeZ85(data)), data) {
			t.Fatalf("%x does not read back", data)
		}
	})
}
