package store

import (
	"context"
	"io"
	"io/fs"

	"github.com/minio/minio-go/v7"
)

// object reads one version of a bucket's file. minio-go's own reader asks for the size and the content apart, and so
// fails on a journal that is replaced in between.
type object struct {
	ctx    context.Context
	bucket *bucket
	key    string
	info   minio.ObjectInfo
	// body goes on from at, and the next read from offset.
	body       io.ReadCloser
	at, offset int64
}

func (o *object) get(options minio.GetObjectOptions) (minio.ObjectInfo, error) {
	b := o.bucket
	body, info, _, err := minio.Core{Client: b.client}.GetObject(o.ctx, b.name, b.root+o.key, options)
	if code := codeOf(err); code == "NoSuchKey" || code == "NoSuchBucket" {
		return info, missing(o.key)
	} else if err != nil {
		return info, b.explain(err)
	}
	if o.body != nil {
		_ = o.body.Close()
	}
	o.body, o.at = body, o.offset
	return info, nil
}

func (o *object) Read(p []byte) (int, error) {
	if o.offset >= o.info.Size {
		return 0, io.EOF
	}
	if o.offset != o.at {
		var rest minio.GetObjectOptions
		_, _ = rest.SetRange(o.offset, o.info.Size-1), rest.SetMatchETag(o.info.ETag)
		if _, err := o.get(rest); err != nil {
			return 0, err
		}
	}
	n, err := o.body.Read(p)
	o.at, o.offset = o.at+int64(n), o.offset+int64(n)
	if err != nil && o.offset < o.info.Size {
		return n, o.bucket.explain(err)
	}
	return n, nil
}

func (o *object) Seek(offset int64, whence int) (int64, error) {
	if offset += map[int]int64{io.SeekCurrent: o.offset, io.SeekEnd: o.info.Size}[whence]; offset < 0 {
		return o.offset, fs.ErrInvalid
	}
	o.offset = offset
	return offset, nil
}

func (o *object) Close() error { return o.body.Close() }
