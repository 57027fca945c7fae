package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// File is a stored file, which is fetched as it is read.
type File struct {
	io.ReadSeekCloser
	Size int64
	// Version differs once the file has been replaced.
	Version string
}

// MaxFile is the most that is read into memory of a run's findings, journal or checkpoint.
const MaxFile = 256 << 20

// ErrTooLarge refuses a file that is over its reader's limit, or the store's.
var ErrTooLarge = errors.New("the file is too large")

// Bytes reads the whole file, unless it is over limit.
func (f *File) Bytes(limit int64) ([]byte, error) {
	if f.Size > limit {
		return nil, lasting{ErrTooLarge}
	}
	data := make([]byte, f.Size)
	n, err := io.ReadFull(f, data)
	return data[:n], err
}

// Read returns a whole file. It fails with ErrTooLarge if that is over limit.
func Read(ctx context.Context, s Store, key string, limit int64) ([]byte, error) {
	file, err := s.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Bytes(limit)
}

// Upload stores a file of this machine. Of a log that grows meanwhile, it stores what was there at the start.
func Upload(ctx context.Context, s Store, key, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return local(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return local(err)
	}
	return s.Put(ctx, key, io.NewSectionReader(file, 0, info.Size()), info.Size())
}

// Fetch copies a stored file to this machine, whole or not at all.
func Fetch(ctx context.Context, s Store, key, path string) error {
	file, err := s.Open(ctx, key)
	if err != nil {
		return err
	}
	defer file.Close()
	return write(path, file, file.Size)
}

// lasting is an error that asking again will not mend.
type lasting struct{ error }

func (e lasting) Unwrap() error { return e.error }

// Lasting reports whether an error is a refusal, and no outage.
func Lasting(err error) bool { return errors.As(err, new(lasting)) }

// exactly fails a body that ends before its size.
func exactly(body io.Reader, size int64) io.Reader { return &sized{io.LimitedReader{R: body, N: size}} }

type sized struct{ rest io.LimitedReader }

func (s *sized) Read(p []byte) (int, error) {
	n, err := s.rest.Read(p)
	if errors.Is(err, io.EOF) && s.rest.N > 0 {
		err = fmt.Errorf("%d bytes are missing: %w", s.rest.N, io.ErrUnexpectedEOF)
	}
	return n, err
}
