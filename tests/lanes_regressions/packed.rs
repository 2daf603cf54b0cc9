//! The fields of a packed struct are copied, as in plain Rust, and never borrowed.

use crate::support::{data, lengths};
use vdsl::lanes;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed)]
pub struct Packet {
    tag: u8,
    value: u32,
    words: [u16; 3],
}

twins! {
    fn add_tagged(packets: &[Packet], header: &Packet, total: &mut Packet) {
        for i in lanes(0..packets.len()) {
            if packets[i].tag > header.tag {
                total.value += packets[i].value.min(header.value) + packets[i].words[i % 3] as u32;
            }
        }
    }

    fn rotate_words(packets: &mut [Packet]) {
        for packet in lanes(packets) {
            let [a, b, c] = packet.words;
            packet.words = [c, a, b];
            packet.value += a as u32;
        }
    }
}

#[test]
fn fields_at_odd_addresses_are_read_and_written() {
    let header = Packet { tag: 99, value: 1 << 31, words: [0; 3] };
    for n in lengths() {
        let packets = data(n, 1, |bits| Packet {
            tag: bits as u8,
            value: (bits >> 8) as u32,
            words: [1, (bits >> 40) as u16, 3],
        });
        same!(k => { let mut total = Packet::default(); k::add_tagged(&packets, &header, &mut total); total });
        same!(k => { let mut packets = packets.clone(); k::rotate_words(&mut packets); packets });
    }
}

#[test]
fn an_array_in_a_copy_of_a_packed_struct_is_assigned() {
    #[vdsl::vkernel]
    fn values(header: Packet, xs: &[u16], out: &mut [u32]) {
        for (x, o) in vdsl::lanes(xs.iter().zip(out)) {
            let mut packet = header;
            packet.words[0] = *x;
            *o = packet.value + packet.words[0] as u32;
        }
    }
    let mut out = [0; 70];
    values(Packet { tag: 1, value: 5, words: [9; 3] }, &[2; 70], &mut out);
    assert_eq!(out, [7; 70]);
}
