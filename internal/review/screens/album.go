package screens

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io"
	"slices"
	"time"
)

// The limits of an album, which may come from anywhere.
const (
	MostShots  = 60
	mostIndex  = 128 << 20
	mostBytes  = 24 << 20
	mostPixels = 2560 * 6000
)

const (
	albumVersion = 1
	indexFile    = "screens.json"
)

// Album is how a version's screens looked, as a later run needs it.
type Album struct {
	Version int `json:"version"`
	// Frozen is the time at which each page began.
	Frozen time.Time `json:"frozen"`
	Shots  []*Shot   `json:"shots"`
}

func pictureFile(i int) string { return fmt.Sprintf("%03d.png", i+1) }

// Zip returns the album as it is stored.
func (a Album) Zip() ([]byte, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	a.Version = albumVersion
	index, err := archive.Create(indexFile)
	if err == nil {
		err = json.NewEncoder(index).Encode(a)
	}
	for i := 0; i < len(a.Shots) && err == nil; i++ {
		var file io.Writer
		if file, err = archive.Create(pictureFile(i)); err == nil {
			_, err = file.Write(a.Shots[i].Picture)
		}
	}
	err = errors.Join(err, archive.Close())
	return data.Bytes(), err
}

// Unzip reads a stored album.
func Unzip(data io.ReaderAt, size int64) (a Album, err error) {
	archive, err := zip.NewReader(data, size)
	if err != nil {
		return a, err
	}
	read := func(name string, limit int64) ([]byte, error) {
		file, err := archive.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, limit))
	}
	index, err := read(indexFile, mostIndex)
	if err == nil {
		err = json.Unmarshal(index, &a)
	}
	switch {
	case a.Version > albumVersion:
		return Album{}, errors.New("it was written by a newer uidebug; upgrade to read it")
	case err != nil:
		return Album{}, err
	case len(a.Shots) > 2*MostShots || slices.Contains(a.Shots, nil):
		return Album{}, errDamaged
	}
	for i, s := range a.Shots {
		if s.Picture, err = read(pictureFile(i), mostBytes); err != nil {
			return Album{}, err
		}
		if s.ready(); !s.isSound() {
			return Album{}, errDamaged
		}
	}
	return a, nil
}

var errDamaged = errors.New("it is damaged")

func (s *Shot) isSound() bool {
	for i, f := range s.Features {
		if f.Parent < 0 || f.Parent > i {
			return false
		}
	}
	for i := range s.Varies {
		if i < 0 || i >= len(s.Features) {
			return false
		}
	}
	size, err := png.DecodeConfig(bytes.NewReader(s.Picture))
	return err == nil && len(s.Way) > 0 && size.Width*size.Height <= mostPixels && s.Area.W >= 1 && s.Area.H >= 1 && s.Area.W <= 8192 && s.Area.H <= 8192
}
