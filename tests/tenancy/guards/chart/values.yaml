image: nginx:1
host: ""
