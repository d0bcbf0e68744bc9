typedef struct { char tag; float2 pair; int list[2]; } Record;

__kernel void values(__global float* seen, int whole, float3 vector, Record record,
                     __local float* spare, __global int* nothing) {
  spare[0] = record.list[1];
  seen[0] = whole;
  seen[1] = vector.y;
  seen[2] = SIZE;
  seen[3] = record.tag;
  seen[4] = record.pair.y;
  seen[5] = record.list[0];
  seen[6] = spare[0];
  seen[7] = nothing == 0;
}

__kernel void look_up(__read_only image2d_t picture, sampler_t sampler, __global float* part) {
  part[get_global_id(0) - 1] = read_imagef(picture, sampler, (float2)(1, 0.5f)).x;
}

__kernel void twice(__global int* data) { data[get_global_id(1) * SIZE + get_global_id(0)] *= 2; }
