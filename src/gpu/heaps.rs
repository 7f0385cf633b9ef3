//! How much memory a device has for resources, judged from its type and its heaps.

use ash::vk::{self, PhysicalDeviceType as Kind};

#[derive(Debug, PartialEq)]
pub struct Heaps {
    /// The size of the largest heap that the device reads at full speed. Heaps may be windows on
    /// the same memory, so they are not summed.
    pub local_bytes: u64,
    /// A mask of the memory types that are as fast without being marked device-local.
    pub overflow_types: u32,
}

impl Heaps {
    /// All of an integrated GPU's heaps are system memory, but AMD's mark as device-local only
    /// the small part that the firmware sets aside.
    pub fn new(kind: Kind, memory: &vk::PhysicalDeviceMemoryProperties) -> Self {
        let is_unified = matches!(kind, Kind::INTEGRATED_GPU | Kind::CPU);
        let heaps = memory.memory_heaps_as_slice();
        let is_local =
            |heap: &vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let fast = heaps.iter().filter(|heap| is_unified || is_local(heap));
        let types = memory.memory_types_as_slice().iter().enumerate();
        let overflow =
            types.filter(|(_, it)| is_unified && !is_local(&heaps[it.heap_index as usize]));
        Self {
            local_bytes: fast.map(|heap| heap.size).max().unwrap_or(0),
            overflow_types: overflow.map(|(index, _)| 1 << index).sum(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local(mib: u64) -> vk::MemoryHeap {
        shared(mib).flags(vk::MemoryHeapFlags::DEVICE_LOCAL)
    }

    fn shared(mib: u64) -> vk::MemoryHeap {
        vk::MemoryHeap::default().size(mib << 20)
    }

    fn judge(kind: Kind, heaps: &[vk::MemoryHeap], heap_of_each_type: &[u32]) -> Heaps {
        let types: Vec<_> = heap_of_each_type
            .iter()
            .map(|&heap| vk::MemoryType::default().heap_index(heap))
            .collect();
        let memory = vk::PhysicalDeviceMemoryProperties::default();
        Heaps::new(kind, &memory.memory_heaps(heaps).memory_types(&types))
    }

    #[test]
    fn an_amd_apu_has_its_shared_heap_and_overflows_into_it() {
        let heaps =
            judge(Kind::INTEGRATED_GPU, &[local(256), shared(7_600), local(256)], &[0, 1, 2, 1]);
        assert_eq!(heaps, Heaps { local_bytes: 7_600 << 20, overflow_types: 0b1010 });
    }

    #[test]
    fn an_apu_with_most_memory_set_aside_has_that() {
        let heaps = judge(Kind::INTEGRATED_GPU, &[shared(16_000), local(98_304)], &[1, 0, 1, 0]);
        assert_eq!(heaps.local_bytes, 98_304 << 20);
    }

    #[test]
    fn a_device_with_one_heap_has_all_of_it() {
        for kind in [Kind::INTEGRATED_GPU, Kind::CPU] {
            let heaps = judge(kind, &[local(11_800)], &[0, 0, 0]);
            assert_eq!(heaps, Heaps { local_bytes: 11_800 << 20, overflow_types: 0 });
        }
    }

    #[test]
    fn a_card_has_neither_system_memory_nor_its_bar_window_besides_its_own() {
        for kind in [Kind::DISCRETE_GPU, Kind::VIRTUAL_GPU] {
            let heaps = judge(kind, &[local(2_048), shared(24_000), local(246)], &[1, 0, 1, 1, 2]);
            assert_eq!(heaps, Heaps { local_bytes: 2_048 << 20, overflow_types: 0 });
        }
    }
}
