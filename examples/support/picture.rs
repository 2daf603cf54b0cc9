//! PNG files, as 8-bit RGB.

use super::Result;
use png::{ColorType, Decoder, Encoder, Transformations};
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Red, green and blue, row by row.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn from_grey(width: usize, height: usize, grey: &[u8]) -> Self {
        Self { width, height, pixels: grey.iter().map(|&level| [level; 3]).collect() }
    }

    /// Reads any kind of PNG, and drops its alpha.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::decode(path).map_err(|error| format!("{}: {error}", path.display()))?)
    }

    pub fn write(&self, path: &Path) -> Result {
        Ok(self.encode(path).map_err(|error| format!("{}: {error}", path.display()))?)
    }

    fn decode(path: &Path) -> Result<Self> {
        let mut decoder = Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("the picture is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        let pixels = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(|pixel| match *pixel {
            [red, green, blue, ..] => [red, green, blue],
            _ => [pixel[0]; 3],
        });
        Ok(Self { width: frame.width as usize, height: frame.height as usize, pixels: pixels.collect() })
    }

    fn encode(&self, path: &Path) -> Result {
        let file = BufWriter::new(File::create(path)?);
        let mut encoder = Encoder::new(file, self.width.try_into()?, self.height.try_into()?);
        encoder.set_color(ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        Ok(writer.finish()?)
    }
}
